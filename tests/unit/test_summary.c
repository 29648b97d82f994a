/* A summary's arithmetic, on runs whose answers are worked by hand. */
#include "analyzer/resources/resources.h"
#include "analyzer/summary/run/sliced.h"
#include "analyzer/summary/summary.h"
#include "analyzer/summary/trend.h"
#include "report/summary/note.h"
#include "tests/support/synthetic_devices.h"
#include "tests/support/unit.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define NOON_AT (INT64_C(1740830400) * NS_PER_S) /* 2025-03-01 12:00 UTC */
#define CLOSE 1e-3                               /* synthetic ranks spend 0.1 s in start-up */
#define MOST_RUNS 8

/* One launch on a node of 8 cores. Times are in hours after noon. */
struct step {
    double from, hours;
    int64_t ranks;
    double useful;
    const char *job;
};

static struct run *run_of(struct step step)
{
    static unsigned launches;
    struct run *run = synthetic_run((struct synthetic){ .ranks = step.ranks,
                                                        .seconds = 3600 * step.hours,
                                                        .useful = step.useful,
                                                        .hardware = "pack:1 core:8 pu:1" });

    run->id = run->path = synthetic_text(run, "%u", ++launches);
    run->user = "ana";
    run->started_at = NOON_AT + synthetic_ns(3600 * step.from);
    for (size_t i = 0; i < run->process_count; i++)
        run->processes[i].started_at = run->started_at;
    if ((run->job = step.job) != NULL)
        synthetic_slurm(run, 8, 16 * SYNTHETIC_GIB);
    return run;
}

struct spool {
    struct run *runs[MOST_RUNS];
    struct analysis *analyses[MOST_RUNS];
    struct digest digests[MOST_RUNS], *listed[MOST_RUNS];
    size_t count;
    struct summary *summary;
};

static struct digest *add(struct spool *spool, struct run *run)
{
    const size_t i = spool->count++;

    spool->runs[i] = run;
    spool->analyses[i] = analysis_compute(run, NULL);
    spool->digests[i] = digest_of(spool->analyses[i]);
    return spool->listed[i] = &spool->digests[i];
}

static const struct row *ask(struct spool *spool, struct question question)
{
    spool->summary = summary_compute(spool->listed, spool->count, &question);
    return &spool->summary->total;
}

static const struct row *sum(struct spool *spool)
{
    return ask(spool, (struct question){ .since_at = UNKNOWN, .until_at = UNKNOWN });
}

static void clear(struct spool *spool)
{
    summary_free(spool->summary);
    for (size_t i = 0; i < spool->count; i++) {
        analysis_free(spool->analyses[i]);
        run_free(spool->runs[i]);
    }
    *spool = (struct spool){ 0 };
}

static void check_causes_add_up(const char *name, const struct row *row)
{
    double wasted = 0;

    for (size_t cause = 0; cause < WASTE_COUNT; cause++)
        wasted += row->wasted[cause];
    CHECK_NEAR(name, wasted, hours_wasted(row->cores), 1e-9);
}

static void test_a_job_holds_its_allocation_once(void)
{
    static const struct {
        const char *name;
        struct step steps[3];
        size_t jobs;
        double held, useful, unused, unmeasured;
        const char *finding;
    } cases[] = {
        { "one launch", { { 0, 2, 8, 0.95, "1" } }, 1, 16, 15.2, 0, 0, NULL },
        { "half the cores", { { 0, 2, 4, 1, "1" } }, 1, 16, 8, 8, 0, "idle-cpus" },
        { "no scheduler", { { 0, 2, 4, 1, NULL } }, 1, 8, 8, 0, 0, NULL },
        { "two outside jobs", { { 0, 2, 4, 1, NULL }, { 0, 2, 4, 1, NULL } }, 2, 16, 16, 0, 0, NULL },
        { "in turn, with a pause", { { 0, 1, 8, 1, "1" }, { 2, 1, 8, 1, "1" } }, 1, 24, 16, 0, 8, NULL },
        { "side by side", { { 0, 2, 4, 1, "1" }, { 0, 2, 4, 1, "1" } }, 1, 16, 16, 0, 0, NULL },
        { "one ends early", { { 0, 2, 4, 1, "1" }, { 0, 1, 4, 1, "1" } }, 1, 16, 12, 4, 0, NULL },
        { "a chain",
          { { 0, 2, 4, 1, "1" }, { 1, 2, 4, 1, "1" }, { 2.5, 1.5, 4, 1, "1" } },
          1,
          32,
          22,
          10,
          0,
          NULL },
        { "two jobs at once", { { 0, 2, 4, 1, "1" }, { 0, 2, 4, 1, "2" } }, 2, 32, 16, 16, 0, "idle-cpus" },
        { "an id that comes again", { { 0, 1, 8, 1, "1" }, { 2000, 1, 8, 1, "1" } }, 2, 16, 16, 0, 0, NULL },
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        const char *name = cases[i].name, *finding = cases[i].finding;
        struct spool spool = { 0 };

        for (size_t step = 0; step < COUNT(cases[i].steps) && cases[i].steps[step].ranks; step++)
            add(&spool, run_of(cases[i].steps[step]));
        const struct row *total = sum(&spool);

        CHECK_NEAR(name, total->job_count, cases[i].jobs, 0);
        CHECK_NEAR(name, hours_held(total->cores), cases[i].held, CLOSE);
        CHECK_NEAR(name, total->cores.useful, cases[i].useful, CLOSE);
        CHECK_NEAR(name, total->wasted[WASTE_UNUSED], cases[i].unused, CLOSE);
        CHECK_NEAR(name, total->cores.unmeasured, cases[i].unmeasured, CLOSE);
        CHECK(name, finding ? total->advice != NULL : total->advice == NULL);
        if (total->advice && finding)
            CHECK_TEXT(name, total->advice->id, finding);
        check_causes_add_up(name, total);
        clear(&spool);
    }
}

static void test_advice_never_shrinks_a_job_below_its_largest_launch(void)
{
    for (int64_t ranks = 2; ranks <= 8; ranks += 6) {
        struct spool spool = { 0 };

        add(&spool, run_of((struct step){ 0, 2, 2, 1, "1" }));
        add(&spool, run_of((struct step){ 2, 1, ranks, 1, "1" }));
        CHECK_CONTAINS("fix", sum(&spool)->advice->fix,
                       ranks == 2 ? "--ntasks=2" : "a smaller job of its own");
        clear(&spool);
    }
}

static void test_the_scheduler_tells_when_a_job_began(void)
{
    struct spool spool = { 0 };

    for (int64_t restarts = 0; restarts < 2; restarts++) {
        struct run *run = run_of((struct step){ 5 * (double)restarts, 1, 8, 1, "1" });

        run->job_restarts = restarts;
        run->job_started_at = run->started_at - NS_PER_HOUR / 2;
        run->time_limit_ns = 6 * NS_PER_HOUR;
        add(&spool, run);
    }
    const struct row *total = sum(&spool);

    CHECK_NEAR("the time in the queue is not held", hours_held(total->cores), 2 * 1.5 * 8, CLOSE);
    CHECK_NEAR("before the launch", total->cores.unmeasured, 2 * 0.5 * 8, CLOSE);
    CHECK_NEAR("time", total->time.used / total->time.asked, 0.25, CLOSE);
    CHECK_NEAR("memory", total->memory.used / total->memory.asked, 8 * 0.25 / 16, 0);
    clear(&spool);
}

static void test_a_step_that_sees_part_of_its_job(void)
{
    struct spool spool = { 0 };

    for (int step = 0; step < 2; step++) {
        struct run *run = run_of((struct step){ 0, 1, 8, 1, "1" });

        run->job_nodes = 3;
        run->job_cpus = 24;
        add(&spool, run);
    }
    const struct row *total = sum(&spool);

    CHECK_NEAR("held", hours_held(total->cores), 24, CLOSE);
    CHECK_NEAR("the third node", total->wasted[WASTE_UNUSED], 8, CLOSE);
    CHECK_NEAR("memory", total->memory.used / total->memory.asked, 2 * 2.0 / 48, 1e-9);
    clear(&spool);
}

static void keep_waiting_for_cpus(struct run *run)
{
    for (struct process *p = run->processes; p < run->processes + run->process_count; p++)
        p->cpu_wait_ns = p->cpu_ns /= 2;
}

static void test_taking_turns_on_busy_cores_wastes_none(void)
{
    static const struct {
        const char *name;
        int64_t launches, ranks;
        double wasted;
    } cases[] = { { "twice the ranks", 1, 16, 0 }, { "two steps", 2, 8, 0 }, { "badly bound", 1, 8, 4 } };

    for (size_t i = 0; i < COUNT(cases); i++) {
        struct spool spool = { 0 };

        for (int64_t launch = 0; launch < cases[i].launches; launch++) {
            struct run *run = run_of((struct step){ 0, 1, cases[i].ranks, 1, "1" });

            keep_waiting_for_cpus(run);
            add(&spool, run);
        }
        const struct row *total = sum(&spool);

        CHECK_NEAR(cases[i].name, hours_held(total->cores), 8, CLOSE);
        CHECK_NEAR(cases[i].name, hours_wasted(total->cores), cases[i].wasted, CLOSE);
        check_causes_add_up(cases[i].name, total);
        clear(&spool);
    }
}

static void test_unknown_is_neither_useful_nor_wasted(void)
{
    struct spool spool = { 0 };
    struct run *run = run_of((struct step){ 0, 1, 8, 0.5, "1" });

    synthetic_drop(run, 7);
    run->processes[6].mpi_ns = UNKNOWN;
    add(&spool, run);
    const struct row *total = sum(&spool);

    CHECK_NEAR("missing ranks", total->cores.unmeasured, 2, CLOSE);
    CHECK_NEAR("missing ranks", hours_wasted(total->cores), 3, CLOSE);
    CHECK_NEAR("missing ranks", total->memory.jobs, 0, 0);
    clear(&spool);

    run = run_of((struct step){ 0, 1, 8, 0.5, "1" });
    for (size_t i = 0; i < run->process_count; i++)
        run->processes[i].mpi_ns = UNKNOWN;
    add(&spool, run);
    total = sum(&spool);
    CHECK_NEAR("no times", hours_held(total->cores), 8, CLOSE);
    CHECK("no times", isnan(hours_wasted(total->cores)) && isnan(hours_useful(total->cores)));
    clear(&spool);
}

static void test_format_1_counts_for_what_it_holds(void)
{
    struct spool spool = { 0 };
    struct run *run = run_of((struct step){ 0, 1, 8, 1, "1" });

    for (struct process *p = run->processes; p < run->processes + run->process_count; p++) {
        p->io_ns = p->blocked_ns = p->cpu_wait_ns = UNKNOWN;
        p->threads->cpu_wait_ns = NS_PER_HOUR / 8;
    }
    add(&spool, run);
    const struct row *total = sum(&spool);

    CHECK_NEAR("outside MPI", total->cores.useful, 7, CLOSE);
    CHECK_NEAR("waiting for a CPU", total->wasted[PART_cpu_wait], 1, CLOSE);
    CHECK_NEAR("readers are told", spool.summary->coarse, 1, 0);
    clear(&spool);
}

static void test_gpus_count_once_too(void)
{
    for (int steps = 1; steps <= 2; steps++) {
        struct spool spool = { 0 };

        for (int step = 0; step < steps; step++) {
            struct run *run = run_of((struct step){ 0, 2, 2, 1, "1" });

            synthetic_gpus(run, (struct synthetic_gpus){ .count = 4 });
            for (int64_t rank = 0; rank < 2; rank++)
                synthetic_use_gpus(run, rank, "0-3", synthetic_text(run, "%d", 2 * step + (int)rank));
            synthetic_settle_gpus(run, 0.75);
            add(&spool, run);
        }
        const struct row *total = sum(&spool);

        CHECK_NEAR("held", hours_held(total->gpus), 8, CLOSE);
        CHECK_NEAR("wasted", hours_wasted(total->gpus), 8 - steps * 2 * 2 * 0.75, CLOSE);
        if (steps == 1)
            CHECK_NEAR("the report", hours_wasted(total->gpus),
                       spool.analyses[0]->resources->wasted_gpu_hours, 1e-9);
        CHECK("advice to ask for fewer", (spool.digests[0].on_allocation.id != NULL) == (steps == 1));
        clear(&spool);
    }
}

static void test_the_costliest_finding_over_all_runs_comes_first(void)
{
    struct spool spool = { 0 };

    add(&spool, run_of((struct step){ 0, 1, 2, 1, "1" })); /* 6 unused core-hours */
    for (int hours = 1; hours <= 2; hours++) {             /* 3.5 and 7 of waiting */
        struct run *run = run_of((struct step){ 0, hours, 8, 0.5, hours == 1 ? "2" : "3" });

        synthetic_set_useful(run, 0, 3600 * hours);
        add(&spool, run);
    }
    add(&spool, run_of((struct step){ 0, 2, 4, 1, "4" }))->user = "ben"; /* 8 */
    sum(&spool);
    const struct row *ana = spool.summary->rows.items;
    struct rows jobs = summary_jobs(spool.summary, ana);
    char *note = note_on(jobs.items);

    CHECK_TEXT("first", ana->key, "ana");
    CHECK_TEXT("second", ana[1].key, "ben");
    CHECK_TEXT("finding", ana->advice->id, "load-imbalance");
    CHECK_NEAR("its cost", ana->advice_core_hours, 10.5, CLOSE);
    CHECK_TEXT("its run", ana->worst->job, "3");
    CHECK_CONTAINS("note", note, "Your job 3 of app");
    CHECK_CONTAINS("note", note, "held 16.0 core-hours. About 7.00 of them");
    CHECK_CONTAINS("note", note, "What should help: Divide the work");
    free(note);
    rows_clear(&jobs);
    clear(&spool);
}

static void test_a_failure_does_not_hide_a_costlier_finding(void)
{
    for (int64_t ranks = 2; ranks <= 8; ranks += 6) {
        struct spool spool = { 0 };
        struct run *run = run_of((struct step){ 0, 1, ranks, 0.95, "1" });

        for (int64_t rank = 0; rank < ranks; rank++)
            synthetic_hang(run, rank, NULL, 0, UNKNOWN);
        add(&spool, run);
        CHECK_TEXT("top finding", sum(&spool)->advice->id, ranks == 2 ? "idle-cpus" : "incomplete-run");
        clear(&spool);
    }
}

static void test_periods_and_the_trend_add_up(void)
{
    const int64_t midnight_at = NOON_AT + 12 * NS_PER_HOUR;

    setenv("TZ", "UTC", 1);
    tzset();
    for (int later = 0; later < 2; later++) {
        struct spool spool = { 0 };

        add(&spool, run_of((struct step){ 0, 1, 8, 1, "1" }));
        add(&spool, run_of((struct step){ 11, 4, 8, 1, "2" }));
        add(&spool, run_of((struct step){ 200, 1, 8, 1, "3" }));
        const struct row *total = ask(&spool, (struct question){ .since_at = later ? midnight_at : UNKNOWN,
                                                                 .until_at = later ? UNKNOWN : midnight_at });
        const struct calendar calendar = calendar_of(total);
        const struct trend trend = trend_of(total, &calendar);

        CHECK_NEAR("a run counts when it ends", hours_held(total->cores), later ? 40 : 8, CLOSE);
        CHECK_NEAR("steps", calendar.steps, later ? 9 : 61, 0);
        CHECK_NEAR("first step", hours_held(trend.cores[0]), later ? 8 : 8.0 / 60, CLOSE);
        CHECK_NEAR("second step", hours_held(trend.cores[1]), later ? 24 : 8.0 / 60, CLOSE);
        clear(&spool);
    }
}

static void test_the_file_s_owner_is_the_witness(void)
{
    enum { NAMELESS = 3999999, OTHER = 3999998 };
    const struct {
        const char *name, *user;
        int64_t uid, owner;
        bool any_owner;
        const char *want; /* NULL if it is skipped */
    } cases[] = {
        { "the reader's copy", "ana", OTHER, geteuid(), false, "ana" },
        { "root's copy", "ana", OTHER, 0, false, "ana" },
        { "format 1", NULL, UNKNOWN, 0, false, "root" },
        { "format 1, of a user", NULL, UNKNOWN, NAMELESS, false, "uid 3999999" },
        { "another's name", "ana", NAMELESS, NAMELESS, false, "ana (uid 3999999)" },
        { "root in a container", "root", 0, NAMELESS, false, "uid 3999999" },
        { "another's name and id", "ana", OTHER, NAMELESS, false, NULL },
        { "believed", "ana", OTHER, NAMELESS, true, "ana" },
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        struct owners owners = { .believes_all = cases[i].any_owner };
        struct digest digest = { .user = cases[i].user, .uid = cases[i].uid, .owner = cases[i].owner };

        owners_judge(&owners, &digest);
        CHECK(cases[i].name, !digest.problem == !!cases[i].want);
        if (cases[i].want)
            CHECK_TEXT(cases[i].name, digest.user, cases[i].want);
        owners_clear(&owners);
    }
}

static void test_slices_give_the_same_hours(void)
{
    struct spool spool = { 0 };
    struct run *run = run_of((struct step){ 0, 1, 6, 0.5, "1" });

    synthetic_set_useful(run, 4, 3000);
    const struct digest *whole = add(&spool, run);
    struct sliced *sliced = sliced_new(run);
    struct run slice = *run;
    struct node node = *run->nodes;

    slice.nodes = &node;
    node.process_count = slice.process_count = 2;
    CHECK("a new file", sliced_begin_file(sliced, &slice));
    for (; slice.processes < run->processes + run->process_count; slice.processes += 2)
        sliced_add(sliced, &slice);
    CHECK("a second copy", !sliced_begin_file(sliced, run));
    const struct digest added = sliced_digest(sliced);

    CHECK_NEAR("useful", added.cores.useful, whole->cores.useful, 1e-9);
    CHECK_NEAR("unused", added.cores.unused, 2, CLOSE);
    CHECK_NEAR("memory", added.peak_bytes, whole->peak_bytes, 0);
    CHECK("ending", added.ended == ENDED_finished);
    for (enum time_part part = 0; part < PART_COUNT; part++)
        CHECK_NEAR(time_part_keys[part], added.lost[part], whole->lost[part], 1e-9);
    sliced_drop_file(sliced);
    CHECK_NEAR("damaged", sliced_digest(sliced).ranks, 0, 0);
    sliced_free(sliced);
    clear(&spool);
}

UNIT_MAIN(TEST(test_a_job_holds_its_allocation_once),
          TEST(test_advice_never_shrinks_a_job_below_its_largest_launch),
          TEST(test_the_scheduler_tells_when_a_job_began), TEST(test_a_step_that_sees_part_of_its_job),
          TEST(test_taking_turns_on_busy_cores_wastes_none), TEST(test_unknown_is_neither_useful_nor_wasted),
          TEST(test_format_1_counts_for_what_it_holds), TEST(test_gpus_count_once_too),
          TEST(test_the_costliest_finding_over_all_runs_comes_first),
          TEST(test_a_failure_does_not_hide_a_costlier_finding), TEST(test_periods_and_the_trend_add_up),
          TEST(test_the_file_s_owner_is_the_witness), TEST(test_slices_give_the_same_hours))
