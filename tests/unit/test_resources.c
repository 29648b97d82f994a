#include "analyzer/balance/balance.h"
#include "analyzer/resources/resources.h"
#include "report/exports/scenario.h"
#include "tests/support/synthetic.h"
#include "tests/support/unit.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define GIB SYNTHETIC_GIB
#define NONE UNKNOWN

static void test_tightest_source_binds(void)
{
    static const struct {
        const char *name, *cpuset;
        int64_t slurm_cpus, millicpus, slurm_memory, cgroup_memory;
        double cpus, cores;
        enum grant_source cpu_source;
        int64_t memory;
        enum grant_source memory_source;
        bool requested;
    } cases[] = {
        { "a laptop", "0-15", NONE, NONE, NONE, NONE, 16, 8, GRANT_MACHINE, 64 * GIB, GRANT_MACHINE, false },
        { "a bad cpuset", "0-", NONE, NONE, NONE, NONE, 16, 8, GRANT_MACHINE, 64 * GIB, GRANT_MACHINE,
          false },
        { "limits above the machine", "0-63", NONE, 32000, NONE, 99 * GIB, 16, 8, GRANT_MACHINE, 64 * GIB,
          GRANT_MACHINE, false },
        { "a container", "0-15", NONE, 1500, NONE, 2 * GIB, 1.5, 1.5, GRANT_CGROUP, 2 * GIB, GRANT_CGROUP,
          true },
        { "Slurm alone", "0-15", 2, NONE, 3 * GIB, NONE, 2, 2, GRANT_SLURM, 3 * GIB, GRANT_SLURM, true },
        { "Slurm, enforced", "0-3", 4, NONE, 3 * GIB, 3 * GIB, 4, 2, GRANT_SLURM, 3 * GIB, GRANT_SLURM,
          true },
        { "a step below its job", "0-1", 4, NONE, 3 * GIB, GIB, 2, 1, GRANT_CPUSET, GIB, GRANT_CGROUP, true },
        { "a whole node", "0-15", 16, NONE, 64 * GIB, NONE, 16, 8, GRANT_SLURM, 64 * GIB, GRANT_SLURM, true },
    };
    struct run *run = synthetic_run((struct synthetic){ .hardware = "pack:2 core:4 pu:2" });

    for (size_t i = 0; i < COUNT(cases); i++) {
        struct node node = run->nodes[0];

        node.cpuset = cases[i].cpuset;
        node.scheduler_cpus = cases[i].slurm_cpus;
        node.cgroup_millicpus = cases[i].millicpus;
        node.scheduler_memory_bytes = cases[i].slurm_memory;
        node.cgroup_memory_bytes = cases[i].cgroup_memory;
        struct grant got = grant_of_node(run, &node);
        CHECK(cases[i].name, got.cpus == cases[i].cpus && got.cores == cases[i].cores
                                 && got.cpu_source == cases[i].cpu_source);
        CHECK(cases[i].name,
              got.memory_bytes == cases[i].memory && got.memory_source == cases[i].memory_source);
        CHECK(cases[i].name,
              got.cpus_requested == cases[i].requested && got.memory_requested == cases[i].requested);
    }
    struct grant blank = grant_of_node(run, &blank_node);
    CHECK("an import",
          isnan(blank.cpus) && blank.memory_bytes == UNKNOWN && blank.cpu_source == GRANT_UNKNOWN);
    run_free(run);
}

/* An hour on 2 nodes, each with 8 CPUs and 16 GiB for 2 ranks. Rank 0 peaks at 3 GiB and the others at 1. */
static struct run *slurm_job(int64_t threads)
{
    struct run *run = synthetic_run((struct synthetic){ .nodes = 2,
                                                        .ranks = 4,
                                                        .threads = threads,
                                                        .hardware = "core:16 pu:1",
                                                        .seconds = 3600,
                                                        .useful = 0.75 });

    synthetic_slurm(run, 8, 16 * GIB);
    for (int64_t rank = 0; rank < 4; rank++) {
        synthetic_set_memory(run, rank, 0, rank ? GIB : 3 * GIB);
        synthetic_rank(run, rank)->peak_rss_bytes += GIB; /* shared pages, which must not be summed */
        synthetic_rank(run, rank)->written_bytes = 10 * MIB;
    }
    return run;
}

static struct resources *resources_of(const struct run *run, const struct scenario *requirements)
{
    struct balance *balance = balance_compute(run);
    struct resources *resources = resources_compute(run, balance->rank_calls, requirements);

    balance_free(balance);
    return resources;
}

static void release(struct run *run, struct resources *resources)
{
    resources_free(resources);
    run_free(run);
}

static void test_granted_against_used(void)
{
    struct run *run = slurm_job(1);
    struct resources *r = resources_of(run, NULL);

    CHECK_NEAR("busy", r->total.busy_cores, 4, 1e-9);
    CHECK_NEAR("useful", r->total.useful_cores, 3, 1e-9);
    CHECK_NEAR("granted", r->granted_core_hours, 16, 1e-9);
    CHECK_NEAR("unused", r->unused_core_hours, 12, 1e-9);
    CHECK_NEAR("waiting", r->waiting_core_hours, 1, 1e-9);
    CHECK("used", r->nodes[0].used_memory_bytes == 4 * GIB && r->total.used_memory_bytes == 6 * GIB);
    CHECK("headroom", r->total.headroom_memory_bytes == 26 * GIB && r->fullest_node == 0);
    CHECK("peaks",
          r->master_peak_bytes == 3 * GIB && r->total.worker_peak_bytes == GIB && r->worker_peak_rank == 1);
    CHECK("written", r->total.written_bytes == 40 * MIB);
    CHECK("would fit", r->ranks_fit_memory == 1 + 13 + 16 && r->ranks_fit_cpus == 16);
    CHECK("model",
          r->plan && r->plan->procs == 4 && r->plan->bound == BOUND_SLOTS && r->over_grant_count == 0);
    CHECK_TEXT("request", r->request.sbatch,
               "#SBATCH --nodes=2\n#SBATCH --ntasks=4\n#SBATCH --ntasks-per-node=2\n"
               "#SBATCH --cpus-per-task=1\n#SBATCH --mem=6G\n#SBATCH --time=01:31:00\n");
    release(run, r);
}

static void test_spinning_and_helpers_are_busy_but_not_useful(void)
{
    struct run *run = synthetic_run(
        (struct synthetic){ .ranks = 1, .threads = 2, .hardware = "core:4 pu:1", .useful = 0.8 });

    run->processes[0].threads[0].omp_work_ns = synthetic_ns(6); /* 2 s at barriers, 2 s in MPI */
    run->processes[0].threads[1].omp_work_ns = synthetic_ns(3);
    synthetic_add_thread(run, 0, ROLE_MPI, 10);
    synthetic_add_thread(run, 0, ROLE_OTHER, 0.5);
    struct resources *r = resources_of(run, NULL);
    CHECK_NEAR("busy", r->total.busy_cores, 3.05, 1e-9);
    CHECK_NEAR("useful", r->total.useful_cores, 0.95, 1e-9);
    CHECK("CPUs a rank", r->request.cpus_per_rank == 2);
    release(run, r);
}

static void test_sleep_is_neither_busy_nor_useful(void)
{
    static const struct {
        const char *name;
        double outside_mpi, in_files, cpu, want;
    } cases[] = {
        { "sleeps, then spins in MPI", 7, 0, 3, 0 },
        { "reads files for 2 s", 7, 0, 8, 0.5 },
        { "blocked in MPI-IO for 2 s", 7, 2, 8, 0.7 },
        { "sleeps in MPI", 2, 0, 2, 0.2 },
    };

    for (size_t i = 0; i < COUNT(cases); i++) {
        struct run *run = synthetic_run((struct synthetic){ .ranks = 1 });

        synthetic_set_useful(run, 0, cases[i].outside_mpi);
        synthetic_add_call(run, 0, "MPI_File_write", KIND_IO, 1, cases[i].in_files, 0);
        run->processes[0].cpu_ns = run->processes[0].threads[0].window_cpu_ns = synthetic_ns(cases[i].cpu);
        struct resources *r = resources_of(run, NULL);
        CHECK_NEAR(cases[i].name, r->total.useful_cores, cases[i].want, 1e-9);
        release(run, r);
    }
}

static void test_threads_squeezed_onto_one_cpu_still_want_their_own(void)
{
    struct run *run = synthetic_run((struct synthetic){ .ranks = 1, .threads = 4, .useful = 0.8 });

    run->processes[0].cpu_ns = synthetic_ns(10);
    for (size_t i = 0; i < 4; i++) {
        run->processes[0].threads[i].window_cpu_ns = synthetic_ns(2.5);
        run->processes[0].threads[i].cpu_wait_ns = synthetic_ns(7.5);
    }
    struct resources *r = resources_of(run, NULL);
    CHECK_NEAR("useful", r->total.useful_cores, 0.8, 1e-9);
    CHECK("request", r->request.cpus_per_rank == 4 && !r->request.sbatch && !r->requested);
    release(run, r);
}

static void test_one_thread_never_wants_two_cpus(void)
{
    struct run *run = synthetic_run((struct synthetic){ .ranks = 1 });

    run->processes[0].threads[0].window_cpu_ns = 2 * process_window_ns(run->processes);
    struct resources *r = resources_of(run, NULL);
    CHECK("request", r->request.cpus_per_rank == 1);
    release(run, r);
}

static void test_idle_hardware_threads_are_not_unused_cores(void)
{
    struct run *run = synthetic_run((struct synthetic){ .ranks = 4, .hardware = "core:4 pu:2" });

    synthetic_slurm(run, 8, 16 * GIB);
    struct resources *r = resources_of(run, NULL);
    CHECK_NEAR("unused", r->unused_core_hours, 0, 1e-12);
    CHECK_CONTAINS("request", r->request.sbatch, "--hint=nomultithread");
    release(run, r);
}

static void check_request(struct run *run, const char *want)
{
    struct resources *r = resources_of(run, NULL);

    CHECK_CONTAINS(want, r->request.sbatch, want);
    release(run, r);
}

static void test_request_follows_the_job(void)
{
    struct run *run = slurm_job(2);

    synthetic_setting(run, "SLURM_MEM_PER_CPU", "2048");
    check_request(run, "--cpus-per-task=2\n#SBATCH --mem-per-cpu=1536M\n");

    run = slurm_job(1);
    synthetic_set_memory(run, 0, 0, 55 * GIB);
    check_request(run, "--mem=0\n");

    run = slurm_job(1);
    for (size_t i = 0; i < 2; i++)
        run->nodes[i].scheduler_cpus = 1;
    run->topologies[0].cpu_count = 1;
    check_request(run, "--nodes=4\n#SBATCH --ntasks=4\n#SBATCH --ntasks-per-node=1\n");
}

/* One rank on 8 CPUs, whose window is 10 s. */
static void test_the_whole_life_counts(void)
{
    static const struct {
        const char *name;
        double life_s, life_cpu_s, child_cpu_s;
        int64_t child_millicpus, life_mib;
        double busy, useful;
        const char *request;
    } cases[] = {
        { "the window alone", 10, 10, 0, 0, 256, 1, 0.95, "task=1\n#SBATCH --mem=640M\n" },
        { "three busy children", 10, 40, 30, 3000, 2048, 4, 3.95, "task=4\n#SBATCH --mem=2816M\n" },
        { "a burst of children", 10, 16, 6, 6000, 256, 1.6, 1.55, "task=6\n" },
        { "two threads afterwards", 1000, 1990, 0, 0, 1024, 1.99, 0.0095,
          "task=2\n#SBATCH --mem=1536M\n#SBATCH --time=00:25:00" },
    };

    for (size_t i = 0; i < COUNT(cases); i++) {
        struct run *run = synthetic_run((struct synthetic){ .ranks = 1, .hardware = "core:8 pu:1" });
        struct process *p = run->processes;

        synthetic_slurm(run, 8, 16 * GIB);
        p->life_ns = synthetic_ns(cases[i].life_s);
        p->life_cpu_ns = synthetic_ns(cases[i].life_cpu_s);
        p->child_cpu_ns = synthetic_ns(cases[i].child_cpu_s);
        p->child_millicpus = cases[i].child_millicpus;
        p->life_peak_bytes = cases[i].life_mib * MIB;
        struct resources *r = resources_of(run, NULL);
        CHECK_NEAR(cases[i].name, r->total.busy_cores, cases[i].busy, 1e-9);
        CHECK_NEAR(cases[i].name, r->total.useful_cores, cases[i].useful, 1e-9);
        CHECK_NEAR(cases[i].name, r->granted_core_hours * 3600, 8 * cases[i].life_s, 1e-6);
        CHECK(cases[i].name, r->total.used_memory_bytes == cases[i].life_mib * MIB);
        CHECK_CONTAINS(cases[i].name, r->request.sbatch, cases[i].request);
        release(run, r);
    }
}

/* Rank 0's node holds 4 GiB, which are 8 GiB when shared pages count in each process. */
static void test_the_request_allows_for_polled_rss(void)
{
    for (int64_t granted = 7; granted <= 16; granted += 9) {
        struct run *run = slurm_job(1);

        run->nodes[0].scheduler_memory_bytes = run->nodes[1].scheduler_memory_bytes = granted * GIB;
        run->processes[0].life_peak_rss_bytes = run->processes[1].life_peak_rss_bytes = 4 * GIB;
        check_request(run, granted == 7 ? "--mem=7G" : "--mem=11G"); /* it lived with 7 */
    }
}

static void test_idle_nodes_are_waste(void)
{
    static const struct {
        const char *allocation;
        bool drops_a_node;
        int64_t count, cpus;
    } cases[] = {
        { "8(x2)", false, 0, 0 },   { "8(x4)", false, 2, 16 },     { "8,4,8", false, 1, 4 },
        { "8", false, NONE, NONE }, { "8(x4)", true, NONE, NONE }, { "8(x", false, NONE, NONE },
    };

    for (size_t i = 0; i < COUNT(cases); i++) {
        struct run *run = synthetic_run((struct synthetic){ .nodes = 2, .ranks = 16, .seconds = 3600 });

        run->nodes[0].scheduler_cpus = run->nodes[1].scheduler_cpus = 8;
        synthetic_setting(run, "SLURM_JOB_CPUS_PER_NODE", cases[i].allocation);
        for (int64_t rank = 8; cases[i].drops_a_node && rank < 16; rank++)
            synthetic_drop(run, rank);
        struct resources *r = resources_of(run, NULL);
        CHECK(cases[i].allocation, r->idle.count == cases[i].count && r->idle.cpus == cases[i].cpus);
        if (cases[i].count != NONE) {
            CHECK_NEAR(cases[i].allocation, r->unused_core_hours, cases[i].cpus, 1e-9);
            CHECK_NEAR(cases[i].allocation, r->granted_core_hours, 16 + cases[i].cpus, 1e-9);
        }
        release(run, r);
    }
}

static void test_shared_disk_counts_once(void)
{
    struct run *run = slurm_job(1);
    struct resources *r = resources_of(run, NULL);

    CHECK("shared",
          r->disk_shared && r->total.disk_bytes == 1024 * GIB && r->total.disk_free_bytes == 512 * GIB);
    CHECK("the model's",
          r->total.model_disk_bytes == 512 * GIB && r->plan->grant[RESOURCE_DISK].worker == 128 * GIB);
    resources_free(r);

    run->nodes[1].disk_bytes = 600 * GIB;
    r = resources_of(run, NULL);
    CHECK("local",
          !r->disk_shared && r->total.disk_bytes == 1624 * GIB && r->total.disk_free_bytes == 1024 * GIB);
    release(run, r);
}

static struct resources *with_requirements(const struct run *run, const char *text)
{
    struct error err;
    struct scenario *requirements =
        scenario_parse(text, strlen(text), "needs.yaml", SCENARIO_REQUIREMENTS, &err);

    REQUIRE(requirements);
    struct resources *resources = resources_of(run, requirements);
    scenario_free(requirements);
    return resources;
}

static void test_requirements_replace_the_peaks(void)
{
    struct run *run = slurm_job(1);
    struct resources *r = with_requirements(run, "task: {master: {memory: 2GB}, worker: {memory: 10GB}}");

    CHECK("procs", r->total.model_procs == 3 && r->nodes[0].model_procs == 2 && r->nodes[1].model_procs == 1);
    CHECK("memory", r->nodes[0].model_memory_bytes == 12 * GIB && r->plan->bound == BOUND_MEMORY);
    CHECK("over", r->over_grant_count == 1 && r->over_grant[0] == 0);
    resources_free(r);

    r = with_requirements(run, "task: {master: {memory: 2GB}, shared: {memory: 1GB}}");
    CHECK("a shared copy is part of a rank's grant", r->over_grant && r->over_grant_count == 0);
    resources_free(r);

    r = with_requirements(run, "task: {master: {memory: 17GB}}");
    CHECK("refused", r->plan->missing_bytes == (double)GIB && !r->over_grant);
    release(run, r);
}

static void test_no_advice_from_missing_figures(void)
{
    struct run *run = slurm_job(1);

    synthetic_hang(run, 2, NULL, 0, UNKNOWN);
    struct resources *r = resources_of(run, NULL);
    CHECK_CONTAINS("killed", r->no_request, "did not finish");
    CHECK("killed", r->plan && r->ranks_fit_memory == UNKNOWN && !r->request.sbatch);
    resources_free(r);

    synthetic_drop(run, 3);
    r = resources_of(run, NULL);
    CHECK_CONTAINS("missing", r->no_model, "no record");
    CHECK("missing",
          r->no_request && isnan(r->unused_core_hours) && r->total.headroom_memory_bytes == UNKNOWN);
    release(run, r);

    run = slurm_job(1);
    synthetic_rank(run, 3)->peak_share_bytes = UNKNOWN;
    r = resources_of(run, NULL);
    CHECK_CONTAINS("no peak", r->no_request, "peak memory");
    CHECK("no peak",
          !r->plan && r->total.used_memory_bytes == UNKNOWN && r->nodes[0].used_memory_bytes == 4 * GIB);
    release(run, r);
}

static void test_any_host_name_survives_the_round_trip(void)
{
    static const char *const names[] = { "twin", "twin",         "n[1-2]",          "n_1-2_",
                                         "",     " \"a\\\n\xff", "n\u0153ud\u2028", "null" };
    struct run *run =
        synthetic_run((struct synthetic){ .nodes = COUNT(names), .placement = SYNTHETIC_CYCLIC });
    char *text = NULL;
    size_t length = 0;
    struct error err;

    for (size_t i = 0; i < COUNT(names); i++)
        run->nodes[i].host = names[i];
    struct resources *r = resources_of(run, NULL);
    FILE *out = open_memstream(&text, &length);
    REQUIRE(out && r->scenario);
    yaml_scenario(out, r->scenario);
    fclose(out);
    struct scenario *copy = scenario_parse(text, length, "job.yaml", SCENARIO_WITH_HOSTS, &err);

    REQUIRE(copy && copy->host_count == COUNT(names));
    CHECK_TEXT("a namesake", copy->hosts[1].name, "twin#2");
    CHECK_TEXT("not ASCII", copy->hosts[6].name, names[6]);
    CHECK("ranks", copy->hosts[2].span_count == 4 && copy->hosts[2].ranks[1].first == 10);
    scenario_free(copy);
    free(text);
    release(run, r);
}

UNIT_MAIN(TEST(test_tightest_source_binds), TEST(test_granted_against_used),
          TEST(test_spinning_and_helpers_are_busy_but_not_useful),
          TEST(test_threads_squeezed_onto_one_cpu_still_want_their_own),
          TEST(test_one_thread_never_wants_two_cpus), TEST(test_idle_hardware_threads_are_not_unused_cores),
          TEST(test_sleep_is_neither_busy_nor_useful), TEST(test_request_follows_the_job),
          TEST(test_shared_disk_counts_once), TEST(test_the_whole_life_counts),
          TEST(test_the_request_allows_for_polled_rss), TEST(test_idle_nodes_are_waste),
          TEST(test_requirements_replace_the_peaks), TEST(test_no_advice_from_missing_figures),
          TEST(test_any_host_name_survives_the_round_trip))
