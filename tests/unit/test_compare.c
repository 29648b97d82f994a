#include "analyzer/analysis.h"
#include "analyzer/compare/compare.h"
#include "tests/support/synthetic.h"
#include "tests/support/synthetic_devices.h"
#include "tests/support/unit.h"

#include <math.h>
#include <string.h>

/* Frees the runs. */
static struct comparison *compare_runs(struct run *const *runs, size_t count)
{
    struct comparison *comparison = comparison_new(count);

    for (size_t i = 0; i < count; i++) {
        struct analysis *analysis = analysis_compute(runs[i], NULL);

        comparison_add(comparison, analysis);
        analysis_free(analysis);
        run_free(runs[i]);
    }
    comparison_finish(comparison);
    return comparison;
}

static struct run *even_run(int64_t ranks, double seconds)
{
    struct run *run = synthetic_run((struct synthetic){ .ranks = ranks, .seconds = seconds });

    run->command = "./app";
    return run;
}

/* Useful times of 10, 5, 5 and 5 s: a load balance of 0.625. */
static struct run *skewed_run(void)
{
    struct run *run = even_run(4, 10);

    for (int64_t rank = 0; rank < 4; rank++)
        synthetic_set_useful(run, rank, rank == 0 ? 10 : 5);
    return run;
}

static const struct compare_row *row_of(const struct comparison *c, const char *key)
{
    size_t i = 0;

    while (i < c->row_count && strcmp(c->rows[i].key, key) != 0)
        i++;
    REQUIRE(i < c->row_count);
    return &c->rows[i];
}

static const char *fate_of(const struct comparison *c, const char *id)
{
    for (size_t i = 0; i < c->finding_count; i++)
        if (strcmp(c->findings[i].id, id) == 0)
            return finding_fate_names[c->findings[i].fate];
    return "never found";
}

static void test_before_and_after(void)
{
    struct run *runs[] = { skewed_run(), even_run(4, 8) };

    synthetic_add_call(runs[0], 1, "MPI_Bcast", KIND_COLLECTIVE, 1, 2, 8);
    synthetic_setting(runs[1], "OMP_PLACES", "cores");
    synthetic_set_memory(runs[1], 2, SYNTHETIC_GIB, SYNTHETIC_GIB);
    struct comparison *c = compare_runs(runs, COUNT(runs));

    CHECK_NEAR("speed-up", c->runs[1].speedup, 1.25, 1e-9);
    CHECK_NEAR("change", row_of(c, "elapsed_s")->cells[1].change, -0.2, 1e-9);
    CHECK_NEAR("before", row_of(c, "load_balance")->cells[0].value, 0.625, 1e-9);
    CHECK_NEAR("the mean rank's", row_of(c, "MPI_Bcast")->cells[0].value, 0.5, 1e-9);
    CHECK_NEAR("a call no longer made", row_of(c, "MPI_Bcast")->cells[1].value, 0, 0);
    CHECK("costliest first", row_of(c, "MPI_Allreduce") < row_of(c, "MPI_Bcast"));
    CHECK_NEAR("memory", row_of(c, "peak_rss_bytes")->cells[1].value, SYNTHETIC_GIB, 64 * SYNTHETIC_MIB);
    CHECK("a new setting", row_of(c, "OMP_PLACES")->differs);
    CHECK("the same", !row_of(c, "pattern")->differs && !row_of(c, "ranks")->differs);
    CHECK_TEXT("cured", fate_of(c, "load-imbalance"), "gone");
    CHECK("no study and no doubt", !c->scaling && c->caveat_count == 0);
    comparison_free(c);
}

static void test_fates(void)
{
    struct run *crashed = even_run(4, 10);

    synthetic_hang(crashed, 1, NULL, 0, UNKNOWN);
    const struct {
        const char *fate;
        struct run *runs[3];
    } cases[] = {
        { "new", { even_run(4, 10), even_run(4, 10), skewed_run() } },
        { "kept", { skewed_run(), even_run(4, 10), skewed_run() } },
        { "between", { even_run(4, 10), skewed_run(), even_run(4, 10) } },
        { "unknown", { skewed_run(), skewed_run(), crashed } },
        { "unknown", { skewed_run(), skewed_run(), even_run(4, 0.5) } },
    };

    for (size_t i = 0; i < COUNT(cases); i++) {
        struct comparison *c = compare_runs(cases[i].runs, 3);

        CHECK_TEXT(cases[i].fate, fate_of(c, "load-imbalance"), cases[i].fate);
        comparison_free(c);
    }
}

static void test_what_was_not_recorded_is_not_cured(void)
{
    static struct event refused = { .name = "PAPI_TOT_INS", .requested = 1, .refusal = "no such event" };
    struct run *runs[] = { even_run(4, 10), even_run(4, 10) };

    REQUIRE(synthetic_gpu_job(runs[0], 4, "piled"));
    runs[0]->events = &refused;
    runs[0]->event_count = 1;
    struct comparison *c = compare_runs(runs, COUNT(runs));
    CHECK_TEXT("GPUs", fate_of(c, "gpu-shared"), "unknown");
    CHECK_TEXT("counters", fate_of(c, "counters-refused"), "unknown");
    comparison_free(c);
}

static void test_scaling_is_by_cores_from_the_smallest(void)
{
    struct run *runs[] = { synthetic_run((struct synthetic){ .ranks = 4, .threads = 4, .seconds = 900 }),
                           even_run(2, 3600), even_run(4, 2000) };
    static const struct scaling_point want[] = {
        { .run = 1, .cores = 2, .speedup = 1, .efficiency = 1, .core_hours = 2 },
        { .run = 2, .cores = 4, .speedup = 1.8, .efficiency = 0.9, .core_hours = 20.0 / 9 },
        { .run = 0, .cores = 16, .speedup = 4, .efficiency = 0.5, .core_hours = 4 },
    };
    struct comparison *c = compare_runs(runs, COUNT(runs));

    REQUIRE(c->scaling);
    for (size_t i = 0; i < COUNT(want); i++) {
        CHECK("order", c->scaling[i].run == want[i].run && c->scaling[i].cores == want[i].cores);
        CHECK_NEAR("speed-up", c->scaling[i].speedup, want[i].speedup, 1e-9);
        CHECK_NEAR("efficiency", c->scaling[i].efficiency, want[i].efficiency, 1e-9);
        CHECK_NEAR("core-hours", c->scaling[i].core_hours, want[i].core_hours, 1e-9);
    }
    CHECK("no step to the first", isnan(c->scaling[0].step_speedup));
    CHECK_NEAR("from 4 cores to 16", c->scaling[2].step_speedup, 2000.0 / 900, 1e-9);
    CHECK_CONTAINS("the headline has the study's base", c->headline, "4.00 times as fast");
    comparison_free(c);
}

static void test_a_run_that_died_early_is_not_fast(void)
{
    struct run *runs[] = { even_run(4, 10), even_run(2, 2), even_run(8, 5) };

    synthetic_hang(runs[1], 0, NULL, 0, UNKNOWN);
    runs[2]->command = "./app --small";
    struct comparison *c = compare_runs(runs, COUNT(runs));

    REQUIRE(c->scaling && c->caveat_count == 2);
    CHECK("no figure", isnan(c->runs[1].speedup) && isnan(row_of(c, "elapsed_s")->cells[1].change));
    CHECK("nor in the study", isnan(c->scaling[0].speedup) && isnan(c->scaling[0].core_hours));
    CHECK_NEAR("the base is the smallest that finished", c->scaling[2].efficiency, 1, 1e-9);
    CHECK_CONTAINS("commands", c->caveats[0], "commands differ");
    CHECK_CONTAINS("state", c->caveats[1], "is incomplete");
    comparison_free(c);
}

static void test_noise_is_no_difference(void)
{
    struct run *runs[] = { even_run(4, 10), even_run(4, 10.1) };

    synthetic_setting(runs[1], "RANKSCOPE_RUN_ID", "0123456789ab");
    runs[0]->launcher_command = "mpirun -n 4 ./app";
    runs[1]->launcher_command = "mpirun -x LD_PRELOAD -x RANKSCOPE_OUTPUT -x RANKSCOPE_RUN_ID -n 4 ./app";
    struct comparison *c = compare_runs(runs, COUNT(runs));

    for (size_t i = 0; i < c->row_count; i++)
        CHECK(c->rows[i].key, !c->rows[i].differs);
    comparison_free(c);
}

UNIT_MAIN(TEST(test_before_and_after), TEST(test_fates), TEST(test_what_was_not_recorded_is_not_cured),
          TEST(test_scaling_is_by_cores_from_the_smallest), TEST(test_a_run_that_died_early_is_not_fast),
          TEST(test_noise_is_no_difference))
