/* How a job ended, from the deaths of its ranks. Each job has ranks 0-1 on node1 and 2-3 on node2. */
#include "analyzer/status/ending.h"
#include "tests/support/diagnosis.h"

#include <signal.h>
#include <stdlib.h>

#define MIB SYNTHETIC_MIB
#define NONE UNKNOWN

enum { RANKS = 4, WINDOW_S = 100 };
enum { EXITS = -1, ABORTS = -2, UNTOLD = -3, CUT_SHORT = -4, FINISHES = -5 }; /* or else a signal */

struct end {
    int how;
    double ms; /* after the window's end */
};

static void stage_end(struct run *run, int64_t rank, struct end end)
{
    struct process *p = synthetic_rank(run, rank);

    p->life_ns = p->end_ns + synthetic_ns(end.ms / 1000);
    p->progress_ns = p->end_ns;
    p->ended = end.how != CUT_SHORT;
    p->exit_signal = end.how > 0 ? end.how : end.how == ABORTS ? SIGKILL : NONE;
    p->exit_status = end.how == EXITS ? 3 : end.how == FINISHES ? 0 : NONE;
    if (end.how == FINISHES)
        return;
    run->state = RUN_INCOMPLETE;
    p->ending = end.how == EXITS ? ENDING_EXITED : end.how == ABORTS ? ENDING_ABORTED : ENDING_UNSEEN;
    if (end.how == ABORTS) {
        p->abort_code = 7;
        p->abort_ns = p->life_ns;
        p->life_ns += 2 * NS_PER_S; /* the launcher kills it last */
    }
}

static struct run *job(const struct end ends[RANKS])
{
    struct run *run = synthetic_run((struct synthetic){ .nodes = 2, .ranks = RANKS, .seconds = WINDOW_S });

    for (int64_t rank = 0; rank < RANKS; rank++)
        stage_end(run, rank, ends[rank]);
    return run;
}

static struct run *job_of_all(int how)
{
    return job((struct end[]){ { how, 0 }, { how, 1 }, { how, 2 }, { how, 3 } });
}

/* `words` is NULL where there must be none. Diagnoses the run. */
static void check_ending(const char *name, struct run *run, enum end_cause cause, int64_t rank,
                         const char *words)
{
    const struct job_ending ending = job_ending_of(run);
    char *got = job_ending_words(&ending, run);

    CHECK_NEAR(name, ending.cause, cause, 0);
    CHECK_NEAR(name, ending.process ? ending.process->rank : NONE, rank, 0);
    if (words)
        CHECK_CONTAINS(name, got, words);
    else
        CHECK(name, !got);
    free(got);
    diagnose(run);
}

static void test_the_first_to_fail_is_named(void)
{
    /* clang-format off */
    static const struct {
        const char *name;
        struct end ends[RANKS];
        enum end_cause cause;
        int64_t rank;
        const char *words;
    } cases[] = {
        { "all finish", { { FINISHES, 0 }, { FINISHES, 0 }, { FINISHES, 0 }, { FINISHES, 0 } },
          END_FINISHED, NONE, NULL },
        { "a crash that is noticed late", { { SIGKILL, 0 }, { SIGKILL, 1 }, { SIGKILL, 2 }, { SIGSEGV, 30 } },
          END_SIGNAL, 3, "Rank 3 was killed by SIGSEGV." },
        { "a crash fails a peer's call", { { EXITS, 0 }, { SIGKILL, 40 }, { SIGBUS, 20 }, { SIGKILL, 40 } },
          END_SIGNAL, 2, "SIGBUS" },
        { "an exit long before a crash", { { EXITS, 0 }, { SIGKILL, 900 }, { SIGSEGV, 800 }, { SIGKILL, 900 } },
          END_EXIT, 0, "Rank 0 exited with status 3, without MPI_Finalize." },
        { "an abort", { { SIGTERM, 5 }, { ABORTS, 0 }, { SIGTERM, 3 }, { SIGTERM, 4 } },
          END_ABORT, 1, "Rank 1 called MPI_Abort with code 7." },
        { "one is killed", { { SIGKILL, 1000 }, { SIGKILL, 1001 }, { SIGKILL, 0 }, { SIGKILL, 1002 } },
          END_SIGNAL, 2, "Rank 2 was killed by SIGKILL." },
        { "and the rest are terminated at once", { { SIGTERM, 3 }, { SIGKILL, 0 }, { SIGTERM, 4 }, { SIGTERM, 5 } },
          END_SIGNAL, 1, "Rank 1 was killed by SIGKILL." },
        { "all are killed", { { SIGKILL, 0 }, { SIGKILL, 4 }, { SIGKILL, 8 }, { SIGKILL, 9 } },
          END_SIGNAL, NONE, "The job was killed by SIGKILL." },
        { "scancel", { { SIGTERM, 0 }, { SIGTERM, 4 }, { SIGTERM, 300 }, { SIGTERM, 301 } },
          END_SIGNAL, NONE, "stopped from outside by SIGTERM" },
        { "Ctrl-C", { { SIGINT, 0 }, { SIGINT, 0 }, { SIGINT, 0 }, { SIGINT, 0 } }, END_SIGNAL, NONE, "Ctrl-C" },
        { "the monitors die before the rest", { { CUT_SHORT, -500 }, { CUT_SHORT, -500 }, { SIGTERM, 0 }, { CUT_SHORT, 5 } },
          END_SIGNAL, NONE, "stopped from outside by SIGTERM" },
        { "a neighbour is seen to survive", { { CUT_SHORT, -500 }, { CUT_SHORT, -500 }, { SIGKILL, 0 }, { CUT_SHORT, 150 } },
          END_SIGNAL, 2, "Rank 2 was killed by SIGKILL." },
        { "an old kernel does not tell", { { UNTOLD, 0 }, { SIGTERM, 1000 }, { SIGTERM, 1000 }, { SIGTERM, 1000 } },
          END_UNKNOWN, 0, "Rank 0 was the first to end, and the kernel did not say how." },
        { "no end is on record", { { CUT_SHORT, 0 }, { CUT_SHORT, 0 }, { CUT_SHORT, 0 }, { CUT_SHORT, 0 } },
          END_UNKNOWN, NONE, NULL },
    };
    /* clang-format on */

    for (size_t i = 0; i < COUNT(cases); i++) {
        for (int64_t skew_s = -60; skew_s <= 60; skew_s += 60) {
            struct run *run = job(cases[i].ends);

            for (int64_t rank = 2; rank < RANKS; rank++)
                synthetic_rank(run, rank)->started_at += skew_s * NS_PER_S;
            run->nodes[1].written_at += skew_s * NS_PER_S;
            check_ending(cases[i].name, run, cases[i].cause, cases[i].rank, cases[i].words);
            CHECK(cases[i].name, was_found("incomplete-run") == (cases[i].words != NULL));
        }
    }
}

static void test_hydra_needs_a_rank_seen_to_die_alone(void)
{
    for (int64_t alone = 0; alone < 2; alone++) {
        struct run *run = synthetic_run((struct synthetic){ .ranks = 2, .launcher = "hydra" });

        stage_end(run, 0, (struct end){ SIGKILL, 4 });
        stage_end(run, 1, (struct end){ SIGKILL, 0 });
        synthetic_rank(run, 1)->died_alone = alone;
        check_ending("hydra", run, END_SIGNAL, alone ? 1 : NONE, "killed by SIGKILL");
    }
}

static void test_a_lost_node_is_not_a_stop_from_outside(void)
{
    struct run *run =
        job((struct end[]){ { SIGTERM, 0 }, { SIGTERM, 1 }, { CUT_SHORT, -30000 }, { CUT_SHORT, -30000 } });

    run->nodes[1].written_at -= 30 * NS_PER_S;
    check_ending("lost", run, END_SIGNAL, NONE, "The job was killed by SIGTERM.");
    CHECK_CONTAINS("lost", found("incomplete-run")->message, "Writing stopped early on node2");
}

static void test_the_launcher_fills_gaps(void)
{
    static const struct {
        const char *name;
        int how, status, signal;
        enum end_cause cause;
        const char *words, *id;
    } cases[] = {
        { "the disk filled", CUT_SHORT, 0, NONE, END_FINISHED, NULL, "partial-record" },
        { "a crash", UNTOLD, 128 + SIGSEGV, NONE, END_SIGNAL, "killed by SIGSEGV", "incomplete-run" },
        { "some failure", CUT_SHORT, 1, NONE, END_UNKNOWN, NULL, "incomplete-run" },
        { "Ctrl-C", SIGTERM, 1, SIGINT, END_SIGNAL, "Ctrl-C", "incomplete-run" },
        { "ranks that exit when told", EXITS, 3, SIGTERM, END_SIGNAL, "from outside", "incomplete-run" },
    };

    for (size_t i = 0; i < COUNT(cases); i++) {
        struct run *run = job_of_all(cases[i].how);

        run->launcher_status = cases[i].status;
        run->launcher_signal = cases[i].signal;
        check_ending(cases[i].name, run, cases[i].cause, NONE, cases[i].words);
        CHECK_TEXT(cases[i].name, found_ids(), cases[i].id);
    }
    struct run *run =
        job((struct end[]){ { SIGTERM, 60000 }, { EXITS, 0 }, { SIGTERM, 60000 }, { SIGTERM, 60000 } });

    run->launcher_status = 1;
    run->launcher_signal = SIGINT;
    check_ending("Ctrl-C long after a failure", run, END_EXIT, 1, "Rank 1 exited");

    run = job_of_all(UNTOLD);
    run->launcher = "hydra";
    run->launcher_status = 128 + (SIGABRT | SIGKILL);
    check_ending("Hydra's mixed status", run, END_UNKNOWN, NONE, NULL);
}

static void test_after_finalize(void)
{
    struct run *run = job_of_all(FINISHES);

    synthetic_rank(run, 2)->exit_status = 1;
    check_ending("exit", run, END_EXIT, 2, "Rank 2 exited with status 1 after MPI_Finalize.");
    CHECK("exit", found("incomplete-run")->severity == SEVERITY_WARNING);

    run = job_of_all(FINISHES);
    synthetic_rank(run, 2)->exit_status = NONE;
    check_ending("no status is no failure", run, END_UNKNOWN, NONE, NULL);
    CHECK_TEXT("no status is no failure", found_ids(), "");
}

static void test_the_time_limit(void)
{
    static const struct {
        const char *name;
        int how;
        enum end_cause cause;
        double left_s, quiet_s;
        const char *words;
    } cases[] = {
        { "progressing", SIGTERM, END_TIME_LIMIT, -25, 1, "while it was still making progress" },
        { "killed outright", SIGKILL, END_TIME_LIMIT, -25, 1, "still making progress" },
        { "quiet outside MPI", SIGTERM, END_TIME_LIMIT, 0, 40, "No MPI call had returned for 40.0 s" },
        { "ranks that exit when told", EXITS, END_TIME_LIMIT, -5, 0, "time limit" },
        { "the monitor is killed too", CUT_SHORT, END_TIME_LIMIT, 6, 0, "still making progress" },
        { "the record stops long before", CUT_SHORT, END_UNKNOWN, 30, 0, NULL },
        { "cancelled", SIGTERM, END_SIGNAL, 300, 0, "300 s before its time limit" },
        { "the limit was raised", SIGTERM, END_SIGNAL, -3600, 0, "from outside by SIGTERM." },
        { "finished just in time", FINISHES, END_FINISHED, -5, 0, NULL },
    };

    for (size_t i = 0; i < COUNT(cases); i++) {
        struct run *run = job_of_all(cases[i].how);

        synthetic_slurm(run, 2, 1024 * MIB);
        run->time_limit_ns = 600 * NS_PER_S;
        run->deadline_at = run->nodes[0].written_at + synthetic_ns(cases[i].left_s);
        run->nodes[0].write_interval_ns = run->nodes[1].write_interval_ns = 8 * NS_PER_S;
        for (size_t rank = 0; rank < RANKS; rank++)
            run->processes[rank].progress_ns -= synthetic_ns(cases[i].quiet_s);
        check_ending(cases[i].name, run, cases[i].cause, NONE, cases[i].words);
        if (cases[i].cause == END_TIME_LIMIT)
            CHECK_CONTAINS(cases[i].name, found("incomplete-run")->fix, "`--time=00:20:00`");
    }
    struct run *run = job((struct end[]){ { SIGSEGV, 0 }, { SIGTERM, 9 }, { SIGTERM, 9 }, { SIGTERM, 9 } });

    run->deadline_at = run->nodes[0].written_at;
    check_ending("a crash at the limit", run, END_SIGNAL, 0, "SIGSEGV");
}

static void test_out_of_memory(void)
{
    /* clang-format off */
    static const struct {
        const char *name;
        int how;
        enum end_cause cause;
        int64_t kills, mib[2], reserved_mib, rank; /* on node2; it has 1000 MiB */
        const char *words, *fix;
    } cases[] = {
        { "the kernel kills", SIGKILL, END_OUT_OF_MEMORY, 1, { 50, 900 }, 900, 3,
          "out of memory on node2, where it had 1000 MiB. Rank 3 grew to at least 900 MiB.", "--mem=2G" },
        { "much was allocated", SIGKILL, END_OUT_OF_MEMORY, 1, { 50, 900 }, 4000, 3,
          "and had allocated 3.91 GiB", "--mem=6G" },
        { "absurdly much", SIGKILL, END_OUT_OF_MEMORY, 1, { 50, 900 }, 1 << 20, 3, "Rank 3", "--mem=8G" },
        { "Slurm polls", SIGKILL, END_OUT_OF_MEMORY, NONE, { 1100, 50 }, 0, 2, "Rank 2 grew", "--mem=2G" },
        { "all grew", SIGKILL, END_OUT_OF_MEMORY, NONE, { 550, 560 }, 1500, NONE,
          "grew alike, to at least 1.08 GiB", "--mem=4G" },
        { "killed with room to spare", SIGKILL, END_SIGNAL, NONE, { 300, 50 }, 0, NONE, "SIGKILL", "output" },
        { "a cgroup counted no kill", SIGKILL, END_SIGNAL, 0, { 1100, 50 }, 0, NONE, "SIGKILL", "output" },
        { "a kill in another job", SIGTERM, END_SIGNAL, 1, { 50, 900 }, 0, NONE, "from outside", "output" },
        { "the job survives a kill", FINISHES, END_FINISHED, 1, { 50, 900 }, 0, NONE, NULL, NULL },
    };
    /* clang-format on */

    for (size_t i = 0; i < COUNT(cases); i++) {
        struct run *run = job_of_all(cases[i].how);

        synthetic_slurm(run, 2, 1000 * MIB);
        run->nodes[1].oom_kills = cases[i].kills;
        run->nodes[1].cgroup_memory_bytes = cases[i].kills == NONE ? NONE : 1000 * MIB;
        for (size_t k = 0; k < 2; k++) {
            struct process *p = &run->processes[2 + k];

            p->life_peak_bytes = p->life_peak_rss_bytes = cases[i].mib[k] * MIB;
            p->reserved_bytes = cases[i].reserved_mib * MIB;
        }
        check_ending(cases[i].name, run, cases[i].cause, cases[i].rank, cases[i].words);
        if (cases[i].fix)
            CHECK_CONTAINS(cases[i].name, found("incomplete-run")->fix, cases[i].fix);
    }
}

static void test_a_grant_that_is_not_enforced_kills_nobody(void)
{
    struct run *run = synthetic_run((struct synthetic){ .ranks = 1, .seconds = 3600 });

    synthetic_slurm(run, 1, 100 * MIB);
    stage_end(run, 0, (struct end){ SIGKILL, 0 });
    run->processes->life_peak_rss_bytes = 256 * MIB;
    check_ending("over it for an hour", run, END_SIGNAL, 0, "SIGKILL");
}

static void test_a_death_explains_only_the_last_wait(void)
{
    for (int waited_s = 0; waited_s <= 60; waited_s += 60) {
        struct run *run = job_of_all(SIGTERM);

        for (int64_t rank = 0; rank < RANKS; rank++) {
            synthetic_set_useful(run, rank, 30);
            synthetic_add_call(run, rank, "MPI_Sendrecv", KIND_POINT, 100, 70, 0);
            synthetic_hang(run, rank, "MPI_Sendrecv", waited_s, NONE);
        }
        diagnose(run);
        CHECK("a symptom", !found("communication-bound")->explained_by == !waited_s);
    }
    struct run *run = job_of_all(SIGKILL);

    for (int64_t rank = 0; rank < RANKS; rank++) {
        synthetic_set_useful(run, rank, 45);
        synthetic_add_call(run, rank, "MPI_Sendrecv", KIND_POINT, 100, 55, 0);
    }
    stage_crowd(run, 0, RANKS - 1, "0", 0.5);
    diagnose(run);
    CHECK_TEXT("a shared CPU", found("communication-bound")->explained_by, "ranks-share-cpu");
}

UNIT_MAIN(TEST(test_the_first_to_fail_is_named), TEST(test_hydra_needs_a_rank_seen_to_die_alone),
          TEST(test_a_lost_node_is_not_a_stop_from_outside), TEST(test_the_launcher_fills_gaps),
          TEST(test_after_finalize), TEST(test_the_time_limit), TEST(test_out_of_memory),
          TEST(test_a_grant_that_is_not_enforced_kills_nobody),
          TEST(test_a_death_explains_only_the_last_wait))
