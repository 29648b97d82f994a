/* The place in the code that a finding blames, and groups that only their call sites tell apart. */
#include "analyzer/analysis.h"
#include "analyzer/groups/groups.h"
#include "analyzer/verdict.h"
#include "tests/support/diagnosis.h"

#include <string.h>

#define ROOM 64 /* in each table */
#define SAMPLE_NS 4000000

enum { APP, GEOMETRY };

/* Ten seconds long, with the useful seconds of each rank as a digit, and with empty tables of code. */
static struct run *run_of(const char *useful, int64_t threads)
{
    struct run *run =
        synthetic_run((struct synthetic){ .ranks = (int64_t)strlen(useful), .threads = threads });

    run->modules = synthetic_alloc(run, run->module_count = 2, sizeof *run->modules);
    run->modules[APP] = run->modules[GEOMETRY] = blank_module;
    run->modules[APP].path = "/bin/app";
    run->modules[GEOMETRY].path = "/lib/libgeom.so.7";
    run->code_places = synthetic_alloc(run, ROOM, sizeof *run->code_places);
    run->call_paths = synthetic_alloc(run, ROOM, sizeof *run->call_paths);
    for (int64_t rank = 0; useful[rank]; rank++) {
        struct process *p = synthetic_rank(run, rank);

        synthetic_set_useful(run, rank, useful[rank] - '0');
        p->calls->count = 10000000;
        p->profiles = synthetic_alloc(run, 3, sizeof *p->profiles);
        p->path_times = synthetic_alloc(run, ROOM, sizeof *p->path_times);
    }
    return run;
}

/* Functions whose names start with "geom" are in the library, and "?" has no name. */
static uint32_t place_of(struct run *run, const char *name, enum place_kind kind)
{
    struct code_place *place = &run->code_places[run->code_place_count];
    bool in_library = strncmp(name, "geom", 4) == 0;

    REQUIRE(run->code_place_count < ROOM);
    *place = blank_code_place;
    place->module = in_library ? GEOMETRY : APP;
    place->address = (int64_t)run->code_place_count;
    place->kind = kind;
    place->looked_up = 1;
    place->function = *name == '?' ? NULL : name;
    place->file = in_library ? NULL : "/src/app.c";
    place->line = in_library ? UNKNOWN : kind == PLACE_CALL ? 52 : 40;
    for (const struct code_place *old = run->code_places; old < place; old++)
        if (old->kind == kind && old->function && strcmp(old->function, name) == 0)
            return (uint32_t)(old - run->code_places);
    return (uint32_t)run->code_place_count++;
}

static void append(struct run *run, struct series *series, uint32_t value)
{
    series->values = series->count ? series->values : synthetic_alloc(run, ROOM, sizeof value);
    series->values[series->count++] = value;
}

static void sample_on(struct run *run, int64_t rank, enum profile_kind threads, const char *function,
                      double seconds)
{
    struct process *p = synthetic_rank(run, rank);
    struct profile *profile = p->profiles;

    while (profile < p->profiles + p->profile_count && profile->threads != threads)
        profile++;
    p->profile_count += profile == p->profiles + p->profile_count;
    profile->threads = threads;
    profile->unit_ns = SAMPLE_NS;
    profile->samples += synthetic_ns(seconds) / SAMPLE_NS;
    append(run, &profile->places, place_of(run, function, PLACE_FUNCTION));
    append(run, &profile->times, (uint32_t)(synthetic_ns(seconds) / SAMPLE_NS));
}

static void sample(struct run *run, int64_t rank, const char *function, double seconds)
{
    sample_on(run, rank, PROFILE_MAIN, function, seconds);
}

/* A thousand calls from `function`, which main() calls. A rank's first site takes all its MPI time. */
static void call_from(struct run *run, int64_t rank, const char *call, const char *function, double before_s)
{
    struct process *p = synthetic_rank(run, rank);
    struct call_path *path = &run->call_paths[run->call_path_count];
    struct path_time *use = &p->path_times[p->path_time_count++];

    synthetic_call_index(run, call, strstr(call, "All") ? KIND_COLLECTIVE : KIND_POINT);
    path->call = call;
    append(run, &path->places, place_of(run, function, PLACE_CALL));
    append(run, &path->places, place_of(run, "main", PLACE_CALL));
    *use = blank_path_time;
    use->path = (int64_t)run->call_path_count++;
    use->count = 1000;
    use->time_ns = use == p->path_times ? p->mpi_ns : 0;
    use->before_ns = synthetic_ns(before_s);
}

static void all_call_from(struct run *run, const char *function)
{
    for (const struct process *p = run->processes; p < run->processes + run->process_count; p++)
        call_from(run, p->rank, "MPI_Allreduce", function, (double)process_useful_ns(p) / 1e9);
}

static void check_blame(const char *id, const char *where, const char *words)
{
    const struct finding *finding = found(id);

    CHECK_TEXT(words, finding->where ? finding->where : "nothing", where);
    CHECK_CONTAINS(id, finding->message, words);
}

static void test_imbalance_is_blamed_on_the_excess_and_not_the_hottest(void)
{
    struct run *run = run_of("69", 1);

    sample(run, 0, "sparse", 6);
    sample(run, 1, "sparse", 6);
    sample(run, 1, "dense", 3);
    all_call_from(run, "step");
    diagnose(run);
    check_blame(
        "load-imbalance", "dense",
        "Rank 1 spent 1.50 s more than the mean in `dense` (app.c:40), and the others waited for it in "
        "`MPI_Allreduce`, called from `step` (app.c:52).");
    CHECK_CONTAINS("headline", diagnosed()->verdict->headline, "above all in `dense`.");
    CHECK_CONTAINS("fix", found("load-imbalance")->fix, "No other rank ran `dense`");
}

static void test_thin_evidence_blames_nothing(void)
{
    static const char *const names[] = { "a", "b", "c", "d", "e", "f" };
    struct run *run = run_of("69", 1);

    for (size_t i = 0; i < COUNT(names); i++) {
        sample(run, 0, names[i], 1);
        sample(run, 1, names[i], 1.5);
    }
    diagnose(run);
    CHECK("spread over many functions", !found("load-imbalance")->where);

    run = run_of("69", 1);
    sample(run, 1, "dense", 9);
    diagnose(run);
    CHECK("no other rank was sampled", !found("load-imbalance")->where);

    run = run_of("69", 1);
    sample(run, 0, "sparse", 6);
    sample(run, 1, "sparse", 6);
    sample(run, 1, "?", 3);
    diagnose(run);
    check_blame("load-imbalance", "nothing", "unnamed code at app+0x");

    run = run_of("69", 1);
    run->modules[APP].path = "[vdso]";
    sample(run, 0, "geom_inside", 6);
    sample(run, 1, "geom_inside", 6);
    sample(run, 1, "?", 3);
    diagnose(run);
    CHECK_CONTAINS("the kernel's clock", found("load-imbalance")->message, "in reading the clock");
}

static void test_sites_place_the_work_without_samples(void)
{
    struct run *run = run_of("9000", 1);

    all_call_from(run, "step");
    diagnose(run);
    check_blame("serial-rank", "step",
                "6.75 s more than the mean on the way to `MPI_Allreduce`, called from `step` (app.c:52), and "
                "the others waited for it there.");
}

/* Rank 0 works alone for 4 s. Then it works throughout, and rank 1 for `permille` of the time. */
static struct run *after_setup(uint32_t permille)
{
    struct run *run = run_of("99", 1);
    uint32_t steps[2][50];

    for (size_t i = 0; i < 50; i++) {
        steps[0][i] = 1000;
        steps[1][i] = i < 20 ? 0 : permille;
    }
    synthetic_set_timeline(run, 0, steps[0]);
    synthetic_set_timeline(run, 1, steps[1]);
    sample(run, 0, "solve", 6);
    sample(run, 1, "solve", 6.0 * permille / 1000);
    return run;
}

static void test_a_serial_phase_is_blamed_on_its_own_work(void)
{
    static const char *const names[] = { "geom_a", "geom_b", "geom_c", "geom_d" };
    struct run *run = after_setup(1000);

    sample(run, 0, "geom_inside", 0.96);
    for (size_t i = 0; i < COUNT(names); i++)
        sample(run, 0, names[i], 0.76);
    diagnose(run);
    check_blame("serial-phase", "geom_inside",
                "2.00 s more than the mean in libgeom.so.7, 480 ms of it in `geom_inside`");

    run = after_setup(400); /* `solve` has the larger excess */
    sample(run, 0, "read_mesh", 3);
    sample(run, 0, "partition", 1);
    diagnose(run);
    check_blame("serial-phase", "read_mesh", "in `read_mesh`");
    check_blame("load-imbalance", "solve", "1.80 s more than the mean in `solve`");
}

static void test_communication_is_blamed_on_its_site(void)
{
    struct run *run = run_of("44", 1);

    all_call_from(run, "norm");
    diagnose(run);
    check_blame("communication-bound", "norm", "6.00 s in `MPI_Allreduce`, called from `norm`");
}

static void test_openmp_losses_are_blamed(void)
{
    struct run *run = run_of("9", 2);

    run->processes->threads[1].omp_work_ns = synthetic_ns(6);
    sample_on(run, 0, PROFILE_MAIN_IN_TEAM, "even", 5);
    sample_on(run, 0, PROFILE_MAIN_IN_TEAM, "triangle", 4);
    sample_on(run, 0, PROFILE_OTHERS, "even", 5);
    sample_on(run, 0, PROFILE_OTHERS, "triangle", 1);
    diagnose(run);
    check_blame("openmp-imbalance", "triangle", "`triangle` (app.c:40), by 3.00 s");

    run = run_of("9", 4);
    run->processes->omp_region_ns = synthetic_ns(4);
    for (size_t i = 0; i < 4; i++)
        run->processes->threads[i].omp_work_ns = synthetic_ns(4);
    sample(run, 0, "sort", 4);
    sample_on(run, 0, PROFILE_MAIN_IN_TEAM, "force", 4);
    sample_on(run, 0, PROFILE_OTHERS, "force", 12);
    diagnose(run);
    check_blame("openmp-serial", "sort", "80% was in `sort`");

    run = run_of("9", 2);
    run->processes->threads[0].omp_work_ns = run->processes->threads[1].omp_work_ns = synthetic_ns(3);
    sample_on(run, 0, PROFILE_MAIN_IN_TEAM, "count", 3);
    sample_on(run, 0, PROFILE_OTHERS, "count", 3);
    diagnose(run);
    check_blame("openmp-overhead", "count", "was in `count`");
}

static void test_call_sites_tell_roles(void)
{
    static const struct {
        const char *name, *useful;
        size_t first_count; /* ranks that call from the first function */
        const char *calls[2], *functions[2], *shared, *ids;
        size_t groups;
    } cases[] = {
        { "two models",
          "9933",
          2,
          { "MPI_Allreduce", "MPI_Allreduce" },
          { "air", "sea" },
          NULL,
          "group-imbalance",
          2 },
        { "a coordinator",
          "0999",
          1,
          { "MPI_Allgather", "MPI_Allgather" },
          { "lead", "solve" },
          NULL,
          "",
          2 },
        { "one function",
          "9933",
          2,
          { "MPI_Allreduce", "MPI_Allgather" },
          { "step", "step" },
          NULL,
          "load-imbalance",
          1 },
        { "ends of a pipeline",
          "93",
          1,
          { "MPI_Send", "MPI_Recv" },
          { "put", "get" },
          NULL,
          "load-imbalance",
          1 },
        { "much work in common",
          "9999",
          2,
          { "MPI_Allgather", "MPI_Allgather" },
          { "left", "right" },
          "step",
          "",
          1 },
        { "a root's output",
          "9555",
          1,
          { "MPI_Allgather", "MPI_Allgather" },
          { "save", "give" },
          "step",
          "load-imbalance",
          1 },
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        struct run *run = run_of(cases[i].useful, 1);

        for (size_t rank = 0; rank < run->process_count; rank++) {
            size_t role = rank >= cases[i].first_count;
            double common = cases[i].shared ? 4 : 0;

            call_from(run, (int64_t)rank, cases[i].calls[role], cases[i].functions[role],
                      cases[i].useful[rank] - '0' - common);
            if (cases[i].shared)
                call_from(run, (int64_t)rank, "MPI_Allreduce", cases[i].shared, common);
        }
        diagnose(run);
        CHECK_NEAR(cases[i].name, diagnosed()->groups->count, (double)cases[i].groups, 0);
        CHECK_TEXT(cases[i].name, found_ids(), cases[i].ids);
        if (was_found("group-imbalance"))
            check_blame("group-imbalance", "air", "waited in `MPI_Allreduce`, called from `sea`");
    }
}

UNIT_MAIN(TEST(test_imbalance_is_blamed_on_the_excess_and_not_the_hottest),
          TEST(test_thin_evidence_blames_nothing), TEST(test_sites_place_the_work_without_samples),
          TEST(test_a_serial_phase_is_blamed_on_its_own_work), TEST(test_communication_is_blamed_on_its_site),
          TEST(test_openmp_losses_are_blamed), TEST(test_call_sites_tell_roles))
