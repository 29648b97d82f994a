/* The rules about memory and about the record itself: where each fires, and where it must not. */
#include "tests/support/diagnosis.h"

static struct run *two_nodes(void)
{
    return synthetic_run((struct synthetic){ .nodes = 2, .ranks = 4 });
}

static void test_memory_against_its_grant(void)
{
    static const struct {
        const char *name;
        int64_t granted_mib, rank_mib;
        const char *ids, *fix;
    } cases[] = {
        { "near the request", 2048, 1000, "memory-near-limit", "--mem=" },
        { "near the machine", 0, 31000, "memory-near-limit", "more nodes" },
        { "a good fit", 2048, 700, "", NULL },
        { "far too much", 32768, 256, "memory-overrequested", "--mem=" },
        { "too much, but little", 1024, 16, "", NULL },
        { "never requested", 0, 16, "", NULL },
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        struct run *run = two_nodes();

        if (cases[i].granted_mib)
            synthetic_slurm(run, 2, cases[i].granted_mib * SYNTHETIC_MIB);
        for (int64_t rank = 0; rank < 4; rank++)
            synthetic_set_memory(run, rank, cases[i].rank_mib * SYNTHETIC_MIB,
                                 cases[i].rank_mib * SYNTHETIC_MIB);
        diagnose(run);
        CHECK_TEXT(cases[i].name, found_ids(), cases[i].ids);
        if (cases[i].fix)
            CHECK_CONTAINS(cases[i].name, found(cases[i].ids)->fix, cases[i].fix);
    }
}

static void test_climbing_memory_explains_a_death(void)
{
    struct run *run = synthetic_run((struct synthetic){ .ranks = 1 });

    run->nodes[0].cgroup_memory_bytes = 1000 * SYNTHETIC_MIB;
    synthetic_set_memory(run, 0, 10 * SYNTHETIC_MIB, 850 * SYNTHETIC_MIB);
    synthetic_hang(run, 0, NULL, 0, UNKNOWN);
    diagnose(run);
    CHECK_TEXT("ids", found_ids(), "memory-near-limit incomplete-run");
    CHECK_CONTAINS("evidence", found("memory-near-limit")->message, "climbing");
    CHECK("severity", found("memory-near-limit")->severity == SEVERITY_CRITICAL);
}

static void test_singletons(void)
{
    struct run *run = synthetic_run((struct synthetic){ .ranks = 1, .seconds = 0.1 });

    run->launcher_size = 4;
    run->mpi_library = "MPICH Version: 4.0.2";
    diagnose(run);
    CHECK_TEXT("however short", found_ids(), "singletons too-short");
    CHECK_CONTAINS("mpirun", found("singletons")->fix, "mpirun.mpich");

    run = synthetic_run((struct synthetic){ .ranks = 1, .launcher = "srun" });
    run->launcher_size = 4;
    run->launcher_command = "srun --mpi=none -n4 ./app";
    diagnose(run);
    CHECK_TEXT("srun", found("singletons")->launch_line, "srun --mpi=pmix -n4 ./app");

    run = synthetic_run((struct synthetic){ .ranks = 1, .launcher = "srun" });
    run->launcher_size = 4;
    run->launcher_command = NULL;
    diagnose(run);
    CHECK("srun unseen", !found("singletons")->launch_line);
    CHECK_CONTAINS("its option", found("singletons")->fix, "Launch with `--mpi=pmix`");

    diagnose(synthetic_run((struct synthetic){ .ranks = 1 }));
    CHECK_TEXT("one rank on purpose", found_ids(), "");
}

static void test_missing_ranks_say_why(void)
{
    static const struct {
        const char *command, *stray_parts;
        bool died;
        const char *why;
    } cases[] = {
        { "mpirun -n 4 ./app", NULL, false, "only when told to" },
        { "mpirun -x LD_PRELOAD -n 4 ./app", "other.db.parts", false, "RANKSCOPE_OUTPUT did not reach" },
        { "mpirun -x LD_PRELOAD -n 4 ./app", NULL, false, "do not share this directory" },
        { "mpirun -x LD_PRELOAD -n 4 ./app", NULL, true, "lost before its first write" },
        { "mpirun -x LD_PRELOAD -n 2 ./app : -n 2 ./app", NULL, false, "several programs" },
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        struct run *run = two_nodes();

        run->launcher_command = cases[i].command;
        run->stray_parts = cases[i].stray_parts;
        synthetic_drop(run, 2);
        synthetic_drop(run, 3);
        for (int64_t rank = 0; cases[i].died && rank < 2; rank++)
            synthetic_hang(run, rank, NULL, 0, UNKNOWN);
        diagnose(run);
        CHECK_CONTAINS(cases[i].why, found("missing-ranks")->message, "ranks 2-3 (2 of 4)");
        CHECK_CONTAINS(cases[i].why, found("missing-ranks")->message, cases[i].why);
        CHECK(cases[i].why, found("missing-ranks")->severity == SEVERITY_WARNING);
        CHECK(cases[i].why, was_found("incomplete-run") == cases[i].died);
    }
}

static void test_a_truncated_part_is_named(void)
{
    struct run *run = two_nodes();

    run->unreadable = &(struct unreadable){ "run.db.parts/1/node2.db", "the file is truncated" };
    run->unreadable_count = 1;
    synthetic_drop(run, 2);
    synthetic_drop(run, 3);
    diagnose(run);
    CHECK_CONTAINS("message", found("missing-ranks")->message,
                   "node2.db was left out: the file is truncated");
    CHECK("the preload is not blamed", !found("missing-ranks")->launch_line);
}

static void test_idle_nodes_may_serve_other_steps(void)
{
    static const struct {
        const char *step, *headline;
    } cases[] = {
        { "0", "2 of the allocation's 4 nodes ran no rank." },
        { "4294967291", "2 of the allocation's 4 nodes ran no rank." },
        { "3", "though other job steps may have used them." },
    };

    for (size_t i = 0; i < COUNT(cases); i++) {
        struct run *run = two_nodes();

        run->nodes[0].scheduler_cpus = run->nodes[1].scheduler_cpus = 2;
        synthetic_setting(run, "SLURM_JOB_CPUS_PER_NODE", "2(x4)");
        synthetic_setting(run, "SLURM_STEP_ID", cases[i].step);
        diagnose(run);
        CHECK_CONTAINS(cases[i].step, found("idle-nodes")->headline, cases[i].headline);
        CHECK_CONTAINS(cases[i].step, found("idle-nodes")->message, "other job steps may have used them");
        CHECK_CONTAINS(cases[i].step, found("idle-nodes")->fix, "--nodes=2");
        CHECK_NEAR(cases[i].step, found("idle-nodes")->cost_share, 0.5, 1e-9);
    }
}

static void test_a_death_names_who_ended_how(void)
{
    struct run *run = two_nodes();

    for (int64_t rank = 0; rank < 4; rank++)
        synthetic_hang(run, rank, NULL, 0, UNKNOWN);
    synthetic_rank(run, 3)->ending = ENDING_ABORTED;
    diagnose(run);
    CHECK_CONTAINS("message", found("incomplete-run")->message,
                   "Rank 3 called MPI_Abort. Ranks 0-2 vanished");
    CHECK("all are on record", !was_found("missing-ranks"));

    run = two_nodes();
    synthetic_hang(run, 0, NULL, 0, UNKNOWN);
    synthetic_rank(run, 0)->alive = true;
    run->state = RUN_RUNNING;
    diagnose(run);
    CHECK_TEXT("still running", found_ids(), "");
}

static void test_a_short_run_is_not_judged(void)
{
    struct run *run = synthetic_run((struct synthetic){ .ranks = 2, .seconds = 0.9 });

    stage_crowd(run, 0, 1, "0", 0.5);
    synthetic_set_useful(run, 0, 0.1);
    CHECK("no warning", !findings_at_least(diagnose(run), SEVERITY_WARNING));
    CHECK_TEXT("ids", found_ids(), "too-short");
}

static void test_only_requested_counters_are_missed(void)
{
    for (int64_t requested = 0; requested < 2; requested++) {
        struct run *run = two_nodes();

        run->event_count = 1;
        run->events = synthetic_alloc(run, 1, sizeof *run->events);
        run->events[0] = (struct event){ "PAPI_TOT_CYC", requested, "no such counter here" };
        diagnose(run);
        CHECK_TEXT("ids", found_ids(), requested ? "counters-refused" : "");
    }
    CHECK_CONTAINS("reason", found("counters-refused")->message,
                   "PAPI_TOT_CYC was not counted: no such counter here");
}

static void test_slow_polling_is_noted(void)
{
    struct run *run = two_nodes();

    synthetic_rank(run, 1)->slow_gap_ns = synthetic_ns(6);
    diagnose(run);
    CHECK_TEXT("long", found_ids(), "uncertain-polling");

    run = two_nodes();
    synthetic_rank(run, 1)->slow_gap_ns = synthetic_ns(0.1);
    diagnose(run);
    CHECK_TEXT("brief", found_ids(), "");
}

static void test_an_import_proves_little(void)
{
    struct run *run = two_nodes();

    run->source = SOURCE_TOPOLOGY_TABLE;
    for (size_t i = 0; i < run->process_count; i++)
        run->processes[i].mpi_ns = UNKNOWN;
    diagnose(run);
    CHECK_TEXT("ids", found_ids(), "imported-run");
    CHECK_CONTAINS("message", found("imported-run")->message, "proves little");
}

UNIT_MAIN(TEST(test_memory_against_its_grant), TEST(test_climbing_memory_explains_a_death),
          TEST(test_singletons), TEST(test_a_truncated_part_is_named),
          TEST(test_idle_nodes_may_serve_other_steps), TEST(test_missing_ranks_say_why),
          TEST(test_a_death_names_who_ended_how), TEST(test_a_short_run_is_not_judged),
          TEST(test_only_requested_counters_are_missed), TEST(test_slow_polling_is_noted),
          TEST(test_an_import_proves_little))
