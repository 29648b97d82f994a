/* The time account of runs with known answers, its findings, and what it says of scaling. */
#include "analyzer/analysis.h"
#include "analyzer/compare/compare.h"
#include "tests/support/diagnosis.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { RANKS = 4 };

/* Seconds of a window of 10. What is left is spent in MPI_Allreduce. */
struct staged {
    double compute, io, blocked, sleep, collective_io;
};

static void stage(struct run *run, int64_t rank, struct staged time)
{
    struct process *p = synthetic_rank(run, rank);

    synthetic_set_useful(run, rank, time.compute + time.io + time.blocked + time.sleep);
    p->io_ns = p->file_ns = synthetic_ns(time.io);
    p->file_written_bytes = (int64_t)(time.io * 100) * SYNTHETIC_MIB;
    p->blocked_ns = synthetic_ns(time.blocked + time.sleep);
    p->sleep_ns = synthetic_ns(time.sleep);
    p->life_ns = p->end_ns;
    if (time.collective_io > 0)
        synthetic_add_call(run, rank, "MPI_File_write_all", KIND_IO, 10, time.collective_io, SYNTHETIC_GIB);
}

static struct run *staged_run(struct staged first, struct staged others)
{
    struct run *run = synthetic_run((struct synthetic){ .ranks = RANKS });

    for (int64_t rank = 0; rank < RANKS; rank++)
        stage(run, rank, rank ? others : first);
    return run;
}

/* clang-format off */
static const struct {
    const char *name;
    struct staged first, others;
    double compute, io, blocked, imbalance, communication; /* for the mean rank */
    const char *findings;
    enum severity severity;
    double cost_s;
} cases[] = {
    { "healthy", { .compute = 9, .io = 0.5 }, { .compute = 9, .io = 0.5 }, 9, 0.5, 0, 0, 0.5, "", 0, 0 },
    { "all write", { .compute = 3, .io = 7 }, { .compute = 3, .io = 7 }, 3, 7, 0, 0, 0,
      "io-bound", SEVERITY_CRITICAL, 7 },
    { "one writes", { .compute = 4, .io = 6 }, { .compute = 4 }, 4, 1.5, 0, 4.5, 0,
      "io-bound", SEVERITY_CRITICAL, 6 },
    { "one writes while the others compute", { .compute = 1, .io = 9 }, { .compute = 10 }, 7.75, 2.25, 0, 0, 0,
      "", 0, 0 },
    { "MPI-IO", { .compute = 3, .collective_io = 7 }, { .compute = 3, .collective_io = 7 }, 3, 7, 0, 0, 0,
      "io-bound", SEVERITY_CRITICAL, 7 },
    { "waiting in MPI-IO", { .compute = 9.5, .collective_io = 0.5 }, { .compute = 5.5, .collective_io = 4.5 },
      6.5, 0.5, 0, 3, 0, "load-imbalance", SEVERITY_WARNING, 3 },
    { "blocked", { .compute = 7, .blocked = 3 }, { .compute = 7, .blocked = 3 }, 7, 0, 3, 0, 0,
      "blocked-outside-mpi", SEVERITY_WARNING, 3 },
    { "one sleeps between its work", { .compute = 5, .sleep = 5 }, { .compute = 5 }, 5, 0, 1.25, 3.75, 0,
      "blocked-outside-mpi", SEVERITY_CRITICAL, 5 },
    { "nothing but sleep", { .sleep = 10 }, { .sleep = 10 }, 0, 0, 10, 0, 0,
      "blocked-outside-mpi", SEVERITY_NOTE, 10 },
};
/* clang-format on */

static void test_the_parts_add_up(void)
{
    for (size_t i = 0; i < COUNT(cases); i++) {
        struct run *run = staged_run(cases[i].first, cases[i].others);
        struct analysis *analysis = analysis_of_times(run);
        const double *ns = analysis->account->part_ns;

        CHECK_NEAR(cases[i].name, ns[PART_compute] / 1e9, cases[i].compute, 1e-6);
        CHECK_NEAR(cases[i].name, ns[PART_io] / 1e9, cases[i].io, 1e-6);
        CHECK_NEAR(cases[i].name, ns[PART_blocked] / 1e9, cases[i].blocked, 1e-6);
        CHECK_NEAR(cases[i].name, ns[PART_imbalance] / 1e9, cases[i].imbalance, 1e-6);
        CHECK_NEAR(cases[i].name, ns[PART_communication] / 1e9, cases[i].communication, 1e-6);
        CHECK_NEAR(cases[i].name, analysis->account->whole_ns, run->processes->life_ns, 10);
        analysis_free(analysis);
        run_free(run);
    }
}

static void test_one_cause_gives_one_finding(void)
{
    for (size_t i = 0; i < COUNT(cases); i++) {
        const struct findings *findings = diagnose(staged_run(cases[i].first, cases[i].others));

        CHECK_TEXT(cases[i].name, found_ids(), cases[i].findings);
        if (!findings->count)
            continue;
        CHECK(cases[i].name, findings->items->severity == cases[i].severity);
        CHECK_NEAR(cases[i].name, findings->items->cost_s, cases[i].cost_s, 1e-3);
    }
}

static void test_io_names_its_ranks_bytes_and_rate(void)
{
    diagnose(staged_run((struct staged){ .compute = 4, .io = 6 }, (struct staged){ .compute = 4 }));
    CHECK_CONTAINS("who", found("io-bound")->headline, "rank 0 writes files");
    CHECK_CONTAINS("what", found("io-bound")->message,
                   "wrote 600 MiB through POSIX calls and stdio, at 100 MiB/s");
    diagnose(staged_run((struct staged){ .compute = 2, .collective_io = 8 },
                        (struct staged){ .compute = 2, .collective_io = 8 }));
    CHECK_CONTAINS("MPI-IO", found("io-bound")->message, "wrote 4 GiB through MPI-IO, at 512 MiB/s");
}

static void test_a_wait_for_a_gpu_or_a_busy_child_is_no_warning(void)
{
    struct run *run = staged_run((struct staged){ .compute = 1, .blocked = 9 },
                                 (struct staged){ .compute = 1, .blocked = 9 });

    synthetic_setting(run, "CUDA_VISIBLE_DEVICES", "0");
    diagnose(run);
    CHECK("a GPU", found("blocked-outside-mpi")->severity == SEVERITY_NOTE);

    run = staged_run((struct staged){ .compute = 3, .blocked = 7 },
                     (struct staged){ .compute = 3, .blocked = 7 });
    run->processes->child_cpu_ns = synthetic_ns(3);
    diagnose(run);
    CHECK("a child", found("blocked-outside-mpi")->severity == SEVERITY_NOTE);
}

static void test_time_outside_the_window(void)
{
    static const struct {
        const char *name;
        double before_s, init_s, first_after_s, others_after_s;
        const char *findings;
        double cost_s;
    } lives[] = {
        { "a slow set-up", 5, 0.5, 0, 0, "slow-start", 5.5 },
        { "a usual launch", 0.5, 5, 0, 0, "", 0 },
        { "a slow launch", 0.5, 20, 0, 0, "slow-start", 20.5 },
        { "a small part of the job", 2, 0.1, 0, 0, "", 0 },
        { "one rank goes on", 0, 0.1, 5, 0, "slow-finish", 5 },
        { "a usual MPI_Finalize", 0, 0.1, 4, 4, "", 0 },
    };

    for (size_t i = 0; i < COUNT(lives); i++) {
        struct run *run = synthetic_run((struct synthetic){ .ranks = RANKS });

        for (struct process *p = run->processes; p < run->processes + RANKS; p++) {
            const int64_t later_ns = synthetic_ns(lives[i].before_s + lives[i].init_s) - p->init_end_ns;

            p->init_begin_ns = synthetic_ns(lives[i].before_s);
            p->init_end_ns += later_ns;
            p->threads->end_ns = p->end_ns += later_ns;
            p->life_ns = p->end_ns + synthetic_ns(p->rank ? lives[i].others_after_s : lives[i].first_after_s);
        }
        const struct findings *findings = diagnose(run);

        CHECK_TEXT(lives[i].name, found_ids(), lives[i].findings);
        if (findings->count)
            CHECK_NEAR(lives[i].name, findings->items->cost_s, lives[i].cost_s, 1e-3);
    }
}

static void test_idle_openmp_threads(void)
{
    struct run *run = synthetic_run((struct synthetic){ .ranks = 1, .threads = 4, .useful = 1 });

    run->processes->omp_region_ns = synthetic_ns(6);
    for (size_t i = 0; i < 4; i++)
        run->processes->threads[i].omp_work_ns = synthetic_ns(6);
    struct analysis *analysis = analysis_of_times(run);

    CHECK_NEAR("three of four idle for 4 s", analysis->account->part_ns[PART_idle_threads], 3e9, 10);
    CHECK_NEAR("the rest", analysis->account->part_ns[PART_compute], 7e9, 10);
    analysis_free(analysis);
    run_free(run);
}

static void forget_parts(struct run *run)
{
    for (struct process *p = run->processes; p < run->processes + run->process_count; p++)
        p->io_ns = p->blocked_ns = p->cpu_wait_ns = p->file_ns = p->file_read_bytes = p->file_written_bytes =
            UNKNOWN;
}

static void test_format_1_leaves_the_parts_unknown(void)
{
    struct run *run = synthetic_run((struct synthetic){ .ranks = RANKS });

    forget_parts(run);
    struct analysis *analysis = analysis_of_times(run);

    CHECK("a rank", rank_time_of(run->processes).compute_ns == UNKNOWN);
    CHECK("the job",
          isnan(account_part_ns(analysis->account, PART_io)) && isnan(analysis->account->posix.read_bytes));
    CHECK_NEAR("MPI", account_part_ns(analysis->account, PART_communication), 0.5e9, 10);
    analysis_free(analysis);
    run_free(run);
}

/* Each rank has 4 s in 100 million calls, with our cost of timing them. */
static struct run *run_of_tiny_calls(double recording_s)
{
    struct run *run = staged_run((struct staged){ .compute = 6 }, (struct staged){ .compute = 6 });

    for (int64_t rank = 0; rank < RANKS; rank++) {
        struct process *p = synthetic_rank(run, rank);

        p->recording_ns = synthetic_ns(recording_s);
        p->calls->count = 100000000;
        p->calls->time_ns -= p->recording_ns;
    }
    return run;
}

static void test_our_own_cost_is_no_communication(void)
{
    diagnose(run_of_tiny_calls(0));
    CHECK_TEXT("without it", found_ids(), "communication-bound");
    diagnose(run_of_tiny_calls(3.5));
    CHECK_TEXT("with it", found_ids(), "");
    CHECK_NEAR("recording", diagnosed()->account->part_ns[PART_recording], 3.5e9, 10);
    CHECK_NEAR("communication", diagnosed()->account->part_ns[PART_communication], 0.5e9, 10);
    CHECK_NEAR("waiting", diagnosed()->account->part_ns[PART_imbalance], 0, 10);
}

/* 16 core-seconds of computing are shared; every rank writes for 1 s, and talks for 0.25 s per rank. */
static struct comparison *scaling_study(bool in_format_1)
{
    struct comparison *comparison = comparison_new(2);

    for (int64_t ranks = 2; ranks <= 8; ranks *= 4) {
        const double compute = 16 / (double)ranks;
        struct run *run = synthetic_run(
            (struct synthetic){ .ranks = ranks, .seconds = compute + 1 + 0.25 * (double)ranks });

        for (int64_t rank = 0; rank < ranks; rank++)
            stage(run, rank, (struct staged){ .compute = compute, .io = 1 });
        if (in_format_1)
            forget_parts(run);
        struct analysis *analysis = analysis_compute(run, NULL);

        comparison_add(comparison, analysis);
        analysis_free(analysis);
        run_free(run);
    }
    comparison_finish(comparison);
    return comparison;
}

/* From 19 to 40 core-seconds: 6 more on files, and 15 more in MPI. */
static void test_lost_speedup_is_shared_among_the_parts(void)
{
    struct comparison *c = scaling_study(false);
    const struct scaling_point *large = &c->scaling[1];

    CHECK_NEAR("lost", large->lost_speedup, 4 - 9.5 / 5, 1e-6);
    CHECK_NEAR("files", large->parts[PART_io].share_of_loss, 6.0 / 21, 1e-6);
    CHECK_NEAR("MPI", large->parts[PART_communication].share_of_loss, 15.0 / 21, 1e-6);
    CHECK_NEAR("computing", large->parts[PART_compute].share_of_loss, 0, 1e-6);
    CHECK("the base", c->scaling->grew_most == PART_COUNT);
    CHECK_CONTAINS("words", c->scaling_loss,
                   "1.90, not 4.00: 71% of the loss went to communication, and 29% to file I/O.");
    comparison_free(c);

    c = scaling_study(true);
    CHECK("format 1", !c->scaling_loss && isnan(c->scaling[1].parts[PART_io].share_of_loss));
    comparison_free(c);
}

UNIT_MAIN(TEST(test_the_parts_add_up), TEST(test_one_cause_gives_one_finding),
          TEST(test_io_names_its_ranks_bytes_and_rate),
          TEST(test_a_wait_for_a_gpu_or_a_busy_child_is_no_warning), TEST(test_time_outside_the_window),
          TEST(test_idle_openmp_threads), TEST(test_our_own_cost_is_no_communication),
          TEST(test_format_1_leaves_the_parts_unknown), TEST(test_lost_speedup_is_shared_among_the_parts))
