#include "analyzer/analysis.h"
#include "analyzer/findings/findings.h"
#include "analyzer/placement/placement.h"
#include "analyzer/rank_map/launch/hosts.h"
#include "base/memory.h"
#include "report/exports/rank_map.h"
#include "tests/support/synthetic.h"
#include "tests/support/unit.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Each rank sends 1,000 bytes to each of its neighbours in a square that does not wrap around. */
static struct run *square(int64_t side, int64_t nodes)
{
    struct run *run = synthetic_run((struct synthetic){ .nodes = nodes, .ranks = side * side });

    for (int64_t rank = 0; rank < side * side; rank++)
        for (int64_t peer = 0; peer < side * side; peer++)
            if (llabs(rank / side - peer / side) + llabs(rank % side - peer % side) == 1)
                synthetic_send(run, rank, peer, 1, 1000);
    return run;
}

/* Four ranks on two nodes, in pairs that neither block nor cyclic placement keeps together. */
static struct run *mirrored(struct synthetic shape)
{
    shape.nodes = 2;
    shape.ranks = 4;
    struct run *run = synthetic_run(shape);

    for (int64_t rank = 0; rank < 4; rank++)
        synthetic_send(run, rank, 3 - rank, 1, SYNTHETIC_GIB);
    return run;
}

static void test_squares_get_the_best_tiles(void)
{
    static const struct {
        const char *name;
        int64_t side, nodes, borders; /* pairs of neighbours in different tiles */
    } cases[] = { { "2 by 2 tiles", 4, 4, 8 }, { "4 by 4 tiles", 8, 4, 16 }, { "16 tiles", 16, 16, 96 } };

    for (size_t i = 0; i < COUNT(cases); i++) {
        struct run *run = square(cases[i].side, cases[i].nodes);
        struct rank_map map = rank_map_compute(run);

        CHECK_NEAR(cases[i].name, map.off_node_bytes, 2000 * cases[i].borders, 0);
        CHECK(cases[i].name, map.node_of && map.node_of[0] == 0);
        free(map.node_of);
        run_free(run);
    }
}

static unsigned random_below(unsigned *seed, unsigned end)
{
    return (unsigned)rand_r(seed) % end;
}

static struct run *random_run(unsigned seed)
{
    unsigned nodes = 2 + random_below(&seed, 6), ranks = nodes + 1 + random_below(&seed, 40);
    struct run *run =
        synthetic_run((struct synthetic){ .nodes = nodes, .ranks = ranks, .placement = seed % 2 });

    for (unsigned rank = 0; rank < ranks; rank++) {
        synthetic_set_useful(run, rank, 1 + random_below(&seed, 9));
        synthetic_set_memory(run, rank, 1, (1 + random_below(&seed, 9)) * SYNTHETIC_GIB / 4);
        for (unsigned peer = 0; peer < ranks; peer++)
            if (random_below(&seed, ranks) < 3)
                synthetic_send(run, rank, peer, 1, INT64_C(1) << random_below(&seed, 44));
    }
    return run;
}

static void test_random_maps_keep_counts_and_predict_exactly(void)
{
    for (unsigned seed = 1; seed <= 40; seed++) {
        struct run *run = random_run(seed);
        struct rank_map map = rank_map_compute(run), again = rank_map_compute(run);
        size_t counts[8] = { 0 };
        double predicted = 0, observed = 0;

        REQUIRE(map.node_of && again.node_of);
        for (const struct process *p = run->processes; p < run->processes + run->process_count; p++) {
            counts[map.node_of[p->rank]]++;
            for (const struct traffic *sent = p->traffic; sent < p->traffic + p->traffic_count; sent++) {
                predicted += map.node_of[p->rank] != map.node_of[sent->to_rank] ? (double)sent->bytes : 0;
                observed += p->node != run->processes[sent->to_rank].node ? (double)sent->bytes : 0;
            }
        }
        for (size_t i = 0; i < run->node_count; i++)
            CHECK("each node keeps its count", counts[i] == run->nodes[i].process_count);
        CHECK_NEAR("the prediction", map.off_node_bytes, predicted, 0);
        CHECK("never worse", predicted <= observed);
        CHECK("the same again",
              memcmp(map.node_of, again.node_of, run->process_count * sizeof *map.node_of) == 0);
        free(map.node_of);
        free(again.node_of);
        run_free(run);
    }
}

/* Ranks 0-7 of 16 are heavy, and talk among themselves, most of all in pairs. They were dealt round 4 nodes.
 */
static void test_heavy_ranks_stay_spread(void)
{
    for (int by_memory = 0; by_memory < 2; by_memory++) {
        struct run *run =
            synthetic_run((struct synthetic){ .nodes = 4, .placement = SYNTHETIC_CYCLIC, .useful = 0.2 });
        size_t heavy[4] = { 0 };

        for (int64_t rank = 0; rank < 8; rank++) {
            if (by_memory)
                synthetic_set_memory(run, rank, 1, 25 * SYNTHETIC_GIB);
            else
                synthetic_set_useful(run, rank, 9);
            for (int64_t peer = 0; peer < 8; peer++)
                synthetic_send(run, rank, peer, 1, peer == (rank ^ 1) ? 1000 : 10);
        }
        struct analysis *analysis = analysis_compute(run, NULL);
        const struct rank_map *map = placement_map(analysis->placement, run, MAP_IF_QUICK);

        REQUIRE(map->node_of);
        for (size_t rank = 0; rank < 8; rank++)
            heavy[map->node_of[rank]]++;
        CHECK("two on each node", heavy[0] == 2 && heavy[1] == 2 && heavy[2] == 2 && heavy[3] == 2);
        CHECK_NEAR("and those are the pairs", map->off_node_bytes, 8 * 6 * 10, 0);
        CHECK("block placement is not advised where it would not fit",
              !by_memory || !findings_find(analysis->findings, "off-node-traffic"));
        analysis_free(analysis);
        run_free(run);
    }
}

static void test_unlike_ranks_get_no_map(void)
{
    struct run *run = mirrored((struct synthetic){ .hardware = "core:4 pu:1" });

    synthetic_bind(run, 1, "1-3");
    synthetic_add_thread(run, 1, ROLE_OPENMP, 10);
    CHECK_CONTAINS("threads", rank_map_compute(run).why_none, "differ in their threads and CPUs");
    for (size_t rank = 0; rank < 4; rank++)
        run->processes[rank].used_gpus = rank % 2 ? "" : "0";
    CHECK_CONTAINS("GPUs", rank_map_compute(run).why_none, "only some of the ranks use a GPU");
    run_free(run);
}

static void test_a_map_is_advised_only_where_it_helps(void)
{
    static const struct {
        const char *name, *launcher;
        double waiting_s;
        const char *line;
    } cases[] = {
        { "costly traffic", "openmpi", 4,
          "rankscope placement synthetic.db --emit-map openmpi -o ranks.map >/dev/null && mpirun --rankfile "
          "ranks.map" },
        { "cheap traffic", "openmpi", 0.1, "none" },
        { "a Hydra that would part a node's ranks", "hydra", 4, "none" },
    };

    for (size_t i = 0; i < COUNT(cases); i++) {
        struct run *run = mirrored((struct synthetic){ .useful = 0.5, .launcher = cases[i].launcher });

        for (int64_t rank = 0; rank < 4; rank++)
            synthetic_add_call(run, rank, "MPI_Sendrecv", KIND_POINT, 1, cases[i].waiting_s, SYNTHETIC_GIB);

        struct analysis *analysis = analysis_compute(run, NULL);
        const struct finding *finding = findings_find(analysis->findings, "off-node-traffic");

        CHECK_CONTAINS(cases[i].name, finding ? finding->launch_line : "none", cases[i].line);
        analysis_free(analysis);
        run_free(run);
    }
}

static void check_file(const struct run *run, const char *format, const char *file, const char *options)
{
    struct map_launch launch =
        map_launch_of(run, &(struct map_request){ format, "a map", .in_allocation = true });
    const struct words hosts = { (char *[]){ "a", "b" }, 2 };
    struct error err;
    char *text = NULL;
    size_t size;
    FILE *out = must_have(open_memstream(&text, &size));

    CHECK(format, rank_map_write(out, run, (uint32_t[]){ 0, 1, 1, 0 }, &launch, &hosts, &err) == 0);
    fclose(out);
    CHECK_TEXT(format, text, file);
    CHECK_CONTAINS(format, launch.line, options);
    free(text);
    map_launch_clear(&launch);
}

static void bind_pairs(struct run *run, const char *first, const char *second)
{
    for (int64_t rank = 0; rank < 4; rank++)
        synthetic_bind(run, rank, rank % 2 ? second : first);
}

#define RANKFILE(first, second)                                                     \
    "rank 0=+n0 slot=" first "\nrank 1=+n1 slot=" first "\nrank 2=+n1 slot=" second \
    "\nrank 3=+n0 slot=" second "\n"

/* The kernel numbers the first hardware thread of each core 0-3, and the second 4-7. */
static void test_a_rankfile_keeps_the_binding_in_logical_numbers(void)
{
    struct run *run =
        mirrored((struct synthetic){ .hardware = "core:4 pu:2(indexes=0,4,1,5,2,6,3,7)", .threads = 2 });

    bind_pairs(run, "0-1,4-5", "2-3,6-7");
    check_file(run, "openmpi", RANKFILE("0-1", "2-3"), "--rankfile 'a map'");
    synthetic_bind_thread(run, 0, 0, "0,4");
    synthetic_bind_thread(run, 0, 1, "1,5");
    run->processes[0].affinity = "0,4";
    check_file(run, "openmpi", RANKFILE("0-1", "2-3"), "--rankfile 'a map'");
    bind_pairs(run, "0", "5");
    check_file(run, "openmpi", RANKFILE("0", "3"), "--use-hwthread-cpus");
    run->mpi_library = "Open MPI v5.0.3";
    check_file(run, "openmpi", RANKFILE("0", "3"),
               "--map-by 'rankfile:file=a map:HWTCPUS' --bind-to hwthread");
    bind_pairs(run, "0-1,4-5", "0-1,4-5");
    check_file(run, "openmpi", RANKFILE("0-1", "0-1"), "--bind-to core:overload-allowed");
    run->nodes[0].cpuset = run->nodes[1].cpuset = "2-3,6-7";
    bind_pairs(run, "2,6", "3,7");
    check_file(run, "openmpi", RANKFILE("0", "1"), "--bind-to core ");
    run_free(run);
}

static void test_other_launchers_files(void)
{
    struct run *run = mirrored((struct synthetic){ .launcher = "hydra", .threads = 2 });

    bind_pairs(run, "0-1", "2-3");
    check_file(run, "hydra", "a:1 binding=user:0+1\nb:2 binding=user:0+1,2+3\na:1 binding=user:2+3\n",
               "-f 'a map'");
    run->mpi_library = "MPICH Version:\t4.10.0";
    check_file(run, "hydra", "0,1,1,0\n", "-rankmap \"$(cat <'a map')\"");
    run->launcher = "intel";
    check_file(run, "hydra", "a:1\nb:1\nb:1\na:1\n", "-machinefile 'a map'");
    run->launcher = "srun";
    run->launcher_command = "srun -N2 --ntasks-per-node=2 -c2 --cpu-bind=cores ./select_gpu ./app";
    check_file(run, "srun", "a\nb\nb\na\n",
               "srun -n 4 --distribution=arbitrary -c2 --cpu-bind=cores ./select_gpu ./app");
    run->launcher_command = "srun -m block:block -n4 ./app";

    struct map_launch launch = map_launch_of(run, &(struct map_request){ .format = "srun", .path = "map" });
    run->mpi_library = "Open MPI v5.0.3";
    CHECK_CONTAINS("PMI2", launch.drawback, "do not share memory");
    map_launch_clear(&launch);
    launch = map_launch_of(run, &(struct map_request){ .format = "srun", .path = "map" });
    CHECK_CONTAINS("an order of sockets", launch.drawback, "sockets");
    map_launch_clear(&launch);
    run->mpi_library = "MPI VERSION    : CRAY MPICH version 8.1.28.29 (ANL base 3.4a2)";
    CHECK_TEXT("a Cray's own", map_format_of(run), "cray");
    check_file(run, "cray", "0,3\n1,2\n", "MPICH_RANK_REORDER_METHOD=3 'MPICH_RANK_REORDER_FILE=a map'");
    run_free(run);
}

static void test_host_lists(void)
{
    static const struct {
        const char *list, *hosts;
    } cases[] = {
        { "nid[008-010,2],login1", "nid008 nid009 nid010 nid2 login1" },
        { "x[1-2]c[0,3]-ib", "x1c0-ib x1c3-ib x2c0-ib x2c3-ib" },
        { "a, b\r\na b", "a b" },
        { "n[1-999999999]", "n1 n2 n3 n4 n5 n6" },
        { "n[2-1]", NULL },
        { "n[1", NULL },
        { "n[]", NULL },
        { "a;b", NULL },
    };

    for (size_t i = 0; i < COUNT(cases); i++) {
        struct words hosts = { 0 };
        struct error err;
        char *text = NULL;
        int rc = hosts_of_list(&hosts, cases[i].list, 6, "list", &err);

        words_append(&text, &hosts);
        if (cases[i].hosts)
            CHECK_TEXT(cases[i].list, rc == 0 ? text : err.text, cases[i].hosts);
        else
            CHECK_CONTAINS(cases[i].list, rc == 0 ? "read" : err.text, "is not a host");
        free(text);
        words_free(&hosts);
    }
}

UNIT_MAIN(TEST(test_squares_get_the_best_tiles), TEST(test_random_maps_keep_counts_and_predict_exactly),
          TEST(test_heavy_ranks_stay_spread), TEST(test_unlike_ranks_get_no_map),
          TEST(test_a_map_is_advised_only_where_it_helps),
          TEST(test_a_rankfile_keeps_the_binding_in_logical_numbers), TEST(test_other_launchers_files),
          TEST(test_host_lists))
