/* Whose GPUs they were, what they add to the resources, and the time that ranks waited for them. */
#include "analyzer/analysis.h"
#include "analyzer/devices/gpus.h"
#include "analyzer/resources/resources.h"
#include "analyzer/verdict.h"
#include "tests/support/diagnosis.h"
#include "tests/support/samples.h"
#include "tests/support/synthetic_devices.h"

#include <math.h>

static struct run *gpu_job(struct synthetic shape, size_t gpus)
{
    struct run *run = synthetic_run(shape);

    synthetic_gpus(run, (struct synthetic_gpus){ .count = gpus });
    return run;
}

static const struct resources *resources_of(struct run *run)
{
    diagnose(run);
    return diagnosed()->resources;
}

static double part_s(enum time_part part)
{
    return account_part_ns(diagnosed()->account, part) / 1e9;
}

static void test_lists_of_devices(void)
{
    static const struct {
        const char *list;
        bool known;
        device_set want;
    } cases[] = {
        { "", true, 0 },      { "0-1,3", true, 0xb }, { "0-63", true, UINT64_MAX },
        { NULL, false, 7 },   { "64", false, 7 },     { "3-1", false, 7 },
        { "1--2", false, 7 }, { "-1", false, 7 },     { "0,x", false, 7 },
    };

    for (size_t i = 0; i < COUNT(cases); i++) {
        device_set set = 7;

        CHECK(cases[i].list ? cases[i].list : "NULL",
              set_read(cases[i].list, 64, &set) == cases[i].known && set == cases[i].want);
    }
}

/* One rank works on GPU 0. A case describes GPU 1. */
static void test_whose_gpu_it_is(void)
{
    static const struct {
        const char *name, *visible, *used;
        int64_t granted, other_users;
        double busy;
        enum device_use want;
        int64_t held_count, used_count;
    } cases[] = {
        { "granted and untouched", "0-1", "0", 1, 0, 0, DEVICE_IDLE, 2, 1 },
        { "another job's", "0", "0", 0, 1, 0.9, DEVICE_OUTSIDE, 1, 1 },
        { "free on a workstation", "0-1", "0", UNKNOWN, 0, 0, DEVICE_IDLE, 1, 1 },
        { "a colleague's on a workstation", "0-1", "0", UNKNOWN, 1, 0.9, DEVICE_OUTSIDE, 1, 1 },
        { "behind an MPS server", "0-1", "0", 1, 1, 0.9, DEVICE_UNKNOWN, 2, UNKNOWN },
        { "no driver to ask", "0-1", NULL, 1, UNKNOWN, NAN, DEVICE_UNKNOWN, 2, UNKNOWN },
        { "no driver, but hidden from the rank", "0", NULL, 1, UNKNOWN, NAN, DEVICE_IDLE, 2, UNKNOWN },
        { "another step of the job", "0", "0", 1, 1, 0.9, DEVICE_UNKNOWN, 2, 1 },
    };

    for (size_t i = 0; i < COUNT(cases); i++) {
        struct run *run = gpu_job((struct synthetic){ .ranks = 1 }, 2);
        struct gpu *gpu = &run->nodes->gpus[1];

        synthetic_use_gpus(run, 0, cases[i].visible, cases[i].used);
        run->nodes->gpus[0].granted = cases[i].granted == UNKNOWN ? UNKNOWN : 1;
        gpu->granted = cases[i].granted;
        gpu->other_users = cases[i].other_users;
        gpu->busy_ns = isnan(cases[i].busy) ? UNKNOWN : llround(cases[i].busy * (double)gpu->watched_ns);

        const struct node_gpus gpus = node_gpus_of(run, run->nodes);
        CHECK(cases[i].name, gpu_use(&gpus, 1) == cases[i].want);
        CHECK(cases[i].name,
              gpus.held_count == cases[i].held_count && gpus.used_count == cases[i].used_count);
        run_free(run);
    }
}

static void test_gpu_hours_and_energy(void)
{
    const struct resources *r =
        resources_of(gpu_job((struct synthetic){ .nodes = 2, .ranks = 6, .seconds = 3600 }, 4));

    CHECK("counts", r->total.granted_gpus == 8 && r->total.used_gpus == 6 && r->uses_gpus);
    CHECK_NEAR("held", r->granted_gpu_hours, 8, 1e-6);
    CHECK_NEAR("busy", r->busy_gpu_hours, 6 * 0.8, 1e-6);
    CHECK_NEAR("wasted", r->wasted_gpu_hours, 8 - 6 * 0.8, 1e-6);
    CHECK_NEAR("unused", r->unused_gpu_hours, 2, 1e-6);
    CHECK_NEAR("six at 250 W and two at 50 W", r->devices.gpu_joules / 3600.1, 1600, 0.01);
    CHECK_NEAR("two nodes at 200 W", r->devices.cpu_joules / 3600.1, 400, 0.01);
    CHECK("not recorded", isnan(r->devices.node_joules));
}

static void test_what_is_not_known_is_not_zero(void)
{
    struct run *run = synthetic_run((struct synthetic){ .ranks = 7 });

    synthetic_gpu_job(run, 1, "mig");
    const struct resources *r = resources_of(run);
    CHECK("instances", r->total.granted_gpus == 7 && r->total.used_gpus == UNKNOWN);
    CHECK("MIG", isnan(r->granted_gpu_hours) && isnan(r->wasted_gpu_hours) && isnan(r->devices.gpu_joules));

    run = gpu_job((struct synthetic){ .seconds = 3600 }, 4);
    run->nodes->gpus[2].busy_ns = run->nodes->gpus[2].energy_mj = UNKNOWN;
    r = resources_of(run);
    CHECK_NEAR("one GPU is silent", r->granted_gpu_hours, 4, 1e-6);
    CHECK("one GPU is silent",
          isnan(r->busy_gpu_hours) && isnan(r->devices.mean_busy) && isnan(r->devices.gpu_joules));

    run = gpu_job((struct synthetic){ .ranks = 1, .seconds = 3600 }, 2);
    for (struct gpu *gpu = run->nodes->gpus; gpu < run->nodes->gpus + 2; gpu++) {
        gpu->watched_ns = gpu->energy_ns = 5 * NS_PER_S;
        gpu->busy_ns = 0;
    }
    r = resources_of(run);
    CHECK("the driver hung early",
          isnan(r->wasted_gpu_hours) && isnan(r->devices.gpu_joules) && !was_found("gpu-idle"));

    run = synthetic_run((struct synthetic){ 0 });
    run->nodes->scheduler_gpus = 2;
    r = resources_of(run);
    CHECK("only a count", r->total.granted_gpus == 2 && r->total.used_gpus == UNKNOWN && r->uses_gpus);
}

static void test_a_gpu_that_is_only_there_is_not_the_jobs(void)
{
    for (int driver = 0; driver < 2; driver++) {
        struct run *run = gpu_job((struct synthetic){ 0 }, 1);

        for (int64_t rank = 0; rank < 4; rank++)
            synthetic_use_gpus(run, rank, "0", driver ? "" : NULL);
        synthetic_settle_gpus(run, 0);
        run->nodes->gpus->granted = UNKNOWN;

        const struct resources *r = resources_of(run);
        CHECK("a laptop", !r->uses_gpus && !r->devices.has_gpus && r->granted_gpu_hours == 0);
        CHECK("a laptop", !diagnosed()->account->gpu_ranks && part_s(PART_gpu_wait) == 0);
        CHECK_TEXT("a laptop", found_ids(), "");
    }
}

static void test_spinning_for_a_gpu_is_not_computing(void)
{
    struct run *run = gpu_job((struct synthetic){ .useful = 0.9 }, 4);
    const int64_t clock = samples_function(run, "[vdso]", "clock_gettime", NULL, 0);

    for (int64_t rank = 0; rank < 4; rank++) {
        synthetic_spin_for_gpu(run, rank, 5);
        samples_add(run, rank, PROFILE_MAIN, clock, 1);
    }
    CHECK_NEAR("useful cores", resources_of(run)->total.useful_cores, 4 * 0.3, 1e-6);
    CHECK_NEAR("driver and clock", part_s(PART_gpu_wait), 6, 1e-6);
    CHECK_NEAR("the rest", part_s(PART_compute), 3, 1e-6);
    CHECK_NEAR("the parts add up", diagnosed()->account->whole_ns / 1e9, 10.1, 1e-6);
    CHECK_CONTAINS("verdict", diagnosed()->verdict->headline,
                   "At least 67% of the useful time is waiting for a GPU");
}

static void test_no_wait_is_not_at_least_nothing(void)
{
    struct run *run = gpu_job((struct synthetic){ .useful = 0.9 }, 4);

    samples_fill(run, "solve");
    resources_of(run);
    CHECK_CONTAINS("verdict", diagnosed()->verdict->headline, "No waiting for a GPU was seen");
}

static void test_samples_tell_of_a_gpu_that_was_not_recorded(void)
{
    struct run *run = synthetic_run((struct synthetic){ .ranks = 1 });

    synthetic_spin_for_gpu(run, 0, 8);
    CHECK("uses one", resources_of(run)->uses_gpus);
    CHECK_NEAR("waits", part_s(PART_gpu_wait), 8, 1e-6);
}

static void test_without_samples_the_verdict_says_so(void)
{
    diagnose(gpu_job((struct synthetic){ 0 }, 4));
    CHECK("unknown", isnan(part_s(PART_gpu_wait)));
    CHECK_CONTAINS("verdict", diagnosed()->verdict->headline, "cannot be told from computing");
}

static void test_sleep_counts_while_the_gpu_is_busy(void)
{
    static const struct {
        const char *name;
        double busy, sleep_s, want_gpu_s;
        const char *want;
    } cases[] = {
        { "blocking synchronization", 0.9, 0, 8, "" },
        { "the GPU explains little", 0.1, 0, 1.01, "blocked-outside-mpi" },
        { "the program's own sleep", 0.2, 7, 1, "blocked-outside-mpi" },
    };

    for (size_t i = 0; i < COUNT(cases); i++) {
        struct run *run = gpu_job((struct synthetic){ 0 }, 4);

        synthetic_settle_gpus(run, cases[i].busy);
        for (struct process *p = run->processes; p < run->processes + run->process_count; p++) {
            p->blocked_ns = synthetic_ns(8);
            p->sleep_ns = synthetic_ns(cases[i].sleep_s);
        }
        diagnose(run);
        CHECK_NEAR(cases[i].name, part_s(PART_gpu_wait), cases[i].want_gpu_s, 1e-6);
        CHECK_NEAR(cases[i].name, part_s(PART_blocked), 8 - cases[i].want_gpu_s, 1e-6);
        CHECK_TEXT(cases[i].name, found_ids(), cases[i].want);
        CHECK(cases[i].name, !*cases[i].want || found(cases[i].want)->severity == SEVERITY_CRITICAL);
    }
}

UNIT_MAIN(TEST(test_lists_of_devices), TEST(test_whose_gpu_it_is), TEST(test_gpu_hours_and_energy),
          TEST(test_what_is_not_known_is_not_zero), TEST(test_a_gpu_that_is_only_there_is_not_the_jobs),
          TEST(test_spinning_for_a_gpu_is_not_computing), TEST(test_no_wait_is_not_at_least_nothing),
          TEST(test_samples_tell_of_a_gpu_that_was_not_recorded),
          TEST(test_without_samples_the_verdict_says_so), TEST(test_sleep_counts_while_the_gpu_is_busy))
