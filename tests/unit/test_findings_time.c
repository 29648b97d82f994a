/* The rules about time, nodes and traffic: where each fires, and where it must not. */
#include "tests/support/diagnosis.h"

#include <string.h>

/* Ten seconds long; `useful` has a digit a rank, its useful seconds. */
static struct run *run_of(int64_t nodes, const char *useful)
{
    struct run *run = synthetic_run((struct synthetic){ .nodes = nodes, .ranks = (int64_t)strlen(useful) });

    for (int64_t rank = 0; useful[rank]; rank++) {
        synthetic_set_useful(run, rank, useful[rank] - '0');
        synthetic_rank(run, rank)->calls->count = 10000000; /* each as quick as a call can be */
    }
    return run;
}

static void test_useful_times_name_their_cause(void)
{
    static const struct {
        int64_t nodes;
        const char *useful, *ids;
    } cases[] = {
        { 1, "9999", "" },
        { 1, "9998", "" },
        { 1, "3579", "load-imbalance" },
        { 1, "49", "load-imbalance" },
        { 1, "19", "load-imbalance" },
        { 1, "9111", "load-imbalance" },
        { 1, "09", "serial-rank" },
        { 1, "9000", "serial-rank" },
        { 1, "9911", "load-imbalance" },
        { 3, "669966", "slow-node load-imbalance" },
        { 2, "3579", "load-imbalance" },
        { 3, "777977", "load-imbalance" },
        { 3, "797", "load-imbalance" },
        { 1, "8888", "" },
        { 1, "1", "" },
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        diagnose(run_of(cases[i].nodes, cases[i].useful));
        CHECK_TEXT(cases[i].useful, found_ids(), cases[i].ids);
    }
}

static void test_imbalance_costs_what_perfect_balance_saves(void)
{
    diagnose(run_of(1, "3579"));
    CHECK_NEAR("seconds", found("load-imbalance")->cost_s, 3, 1e-6);
    CHECK_NEAR("four cores", found("load-imbalance")->cost_core_hours, 12.0 / 3600, 1e-9);
    CHECK("severity",
          found("load-imbalance")->severity == SEVERITY_WARNING && !found("load-imbalance")->explained_by);
    CHECK("a twentieth",
          !findings_at_least(diagnose(run_of(1, "9888")), SEVERITY_WARNING) && was_found("load-imbalance"));
    diagnose(run_of(1, "9000"));
    CHECK_NEAR("one rank alone", found("serial-rank")->cost_s, 6.75, 1e-6);
}

static void test_a_node_with_more_work_is_not_slow(void)
{
    struct run *run = run_of(2, "6699");

    run->event_count = 1;
    run->events = synthetic_alloc(run, 1, sizeof *run->events);
    run->events[0].name = "PAPI_TOT_INS";
    for (int64_t rank = 0; rank < 4; rank++)
        synthetic_count(run, rank, 0, "PAPI_TOT_INS", 1000000000);
    diagnose(run);
    CHECK_TEXT("ids", found_ids(), "load-imbalance");
}

static void test_moving_imbalance_is_not_communication(void)
{
    struct run *run = run_of(1, "55");
    uint32_t steps[2][50];

    for (size_t i = 0; i < 50; i++) {
        steps[0][i] = i < 25 ? 1000 : 0;
        steps[1][i] = 1000 - steps[0][i];
    }
    synthetic_set_timeline(run, 0, steps[0]);
    synthetic_set_timeline(run, 1, steps[1]);
    diagnose(run);
    CHECK_TEXT("ids", found_ids(), "load-imbalance");
    CHECK_CONTAINS("message", found("load-imbalance")->message, "kept changing");
    CHECK_NEAR("cost", found("load-imbalance")->cost_share, 0.5, 0.01);

    diagnose(synthetic_run((struct synthetic){ .useful = 0.5 })); /* 5 ms for each 8-byte MPI_Allreduce */
    CHECK_TEXT("faster than the timeline", found_ids(), "load-imbalance");
}

static struct run *exchanging(int64_t placement, int64_t distance, int64_t bytes)
{
    struct run *run =
        synthetic_run((struct synthetic){ .nodes = 2, .ranks = 8, .placement = placement, .useful = 0.4 });

    for (int64_t rank = 0; rank < 8; rank++) {
        synthetic_add_call(run, rank, "MPI_Sendrecv", KIND_POINT, 100, 6, bytes);
        synthetic_send(run, rank, (rank + distance) % 8, 100, bytes);
    }
    return run;
}

static void test_communication_and_off_node_traffic(void)
{
    diagnose(exchanging(SYNTHETIC_BLOCK, 1, SYNTHETIC_GIB));
    CHECK_TEXT("placed well", found_ids(), "communication-bound");
    CHECK_CONTAINS("the call", found("communication-bound")->message, "MPI_Sendrecv");

    diagnose(exchanging(SYNTHETIC_CYCLIC, 1, SYNTHETIC_GIB));
    CHECK_TEXT("neighbours apart", found_ids(), "off-node-traffic communication-bound");
    CHECK_TEXT("symptom", found("communication-bound")->explained_by, "off-node-traffic");
    CHECK_NEAR("three quarters of 60%", found("off-node-traffic")->cost_share, 0.45, 1e-6);
    CHECK_CONTAINS("to block", found("off-node-traffic")->launch_line, "--map-by ppr:4:node");

    diagnose(exchanging(SYNTHETIC_BLOCK, 4, SYNTHETIC_GIB));
    CHECK_CONTAINS("to cyclic", found("off-node-traffic")->launch_line, "--map-by node");

    diagnose(exchanging(SYNTHETIC_CYCLIC, 1, 800));
    CHECK_TEXT("too few bytes to be the cause", found_ids(), "communication-bound off-node-traffic");
    CHECK("a note", found("off-node-traffic")->severity == SEVERITY_NOTE);
}

static void test_openmp_imbalance(void)
{
    struct run *run = synthetic_run((struct synthetic){ .ranks = 1, .threads = 2, .useful = 1 });

    synthetic_rank(run, 0)->threads[1].omp_work_ns = synthetic_ns(5);
    diagnose(run);
    CHECK_NEAR("10 s against a mean of 7.5", found("openmp-imbalance")->cost_s, 2.5, 1e-6);

    run = synthetic_run((struct synthetic){ .ranks = 1, .threads = 2, .useful = 1 });
    synthetic_rank(run, 0)->threads[1].omp_work_ns = synthetic_ns(9.5);
    diagnose(run);
    CHECK_TEXT("nearly even", found_ids(), "");
}

static void test_openmp_serial_code_and_overhead(void)
{
    static const struct {
        double region_s, work_s, cost;
        const char *ids;
    } cases[] = {
        { 4, 4, 0.45, "openmp-serial" }, { 8, 8, 0, "" }, { 10, 4, 0.6, "openmp-overhead" }, { 10, 8, 0, "" }
    };

    for (size_t i = 0; i < COUNT(cases); i++) {
        struct run *run = synthetic_run((struct synthetic){ .ranks = 1, .threads = 4, .useful = 1 });

        run->processes->omp_region_ns = synthetic_ns(cases[i].region_s);
        for (size_t k = 0; k < 4; k++)
            run->processes->threads[k].omp_work_ns = synthetic_ns(cases[i].work_s);
        diagnose(run);
        CHECK_TEXT("ids", found_ids(), cases[i].ids);
        if (*cases[i].ids)
            CHECK_NEAR(cases[i].ids, found(cases[i].ids)->cost_share, cases[i].cost, 1e-6);
    }
}

static struct run *three_and_one(void)
{
    struct run *run = synthetic_run((struct synthetic){ .nodes = 2, .ranks = 4 });

    stage_move(run, 2, 0);
    return run;
}

static void test_uneven_nodes(void)
{
    struct run *run = three_and_one();

    run->launcher_command = "mpirun --host a:3,b -n 4 ./app";
    stage_crowd(run, 0, 2, "0-1", 2.0 / 3);
    diagnose(run);
    CHECK_CONTAINS("cause first", found_ids(), "uneven-nodes ranks-share-cpu");
    CHECK_NEAR("cost", found("uneven-nodes")->cost_share, 1.0 / 3, 1e-6);
    CHECK_TEXT("line", found("uneven-nodes")->launch_line,
               "mpirun --host a:2,b:2 --map-by ppr:2:node -n 4 ./app");

    run = synthetic_run((struct synthetic){ .nodes = 2, .ranks = 4, .hardware = "pack:1 core:4 pu:1" });
    stage_move(run, 2, 0);
    synthetic_bind(run, 2, "2");
    run->nodes[0].scheduler_cpus = 3;
    run->nodes[1].scheduler_cpus = 1;
    diagnose(run);
    CHECK("in step with the grant", !was_found("uneven-nodes"));

    diagnose(synthetic_run((struct synthetic){ .nodes = 3, .ranks = 7 }));
    CHECK("a remainder", !was_found("uneven-nodes"));
}

static void test_findings_are_ordered_by_cost(void)
{
    struct run *run = synthetic_run((struct synthetic){ .ranks = 2, .threads = 2, .useful = 1 });

    synthetic_set_useful(run, 1, 7); /* costs 15% */
    for (int64_t rank = 0; rank < 2; rank++)
        synthetic_rank(run, rank)->threads[1].omp_work_ns = synthetic_ns(2); /* costs 32% */
    diagnose(run);
    CHECK_TEXT("ids", found_ids(), "openmp-imbalance load-imbalance");
}

static void test_sharing_explains_imbalance_only_if_the_busiest_rank_shared(void)
{
    for (int64_t first = 0; first <= 2; first += 2) {
        struct run *run = run_of(1, "3579");

        stage_crowd(run, first, first + 1, first ? "2" : "0", 0.5);
        diagnose(run);
        CHECK("cause",
              was_found("ranks-share-cpu") && !found("load-imbalance")->explained_by == (first == 0));
    }
}

static void test_a_slightly_slower_node_is_not_slow(void)
{
    diagnose(run_of(3, "889988"));
    CHECK_TEXT("ids", found_ids(), "load-imbalance");
}

static void test_files_are_not_reported_twice(void)
{
    struct run *run = run_of(1, "9555");

    run->processes->io_ns = synthetic_ns(4);
    diagnose(run);
    CHECK_TEXT("one rank writes", found_ids(), "io-bound");

    run = run_of(1, "4444");
    for (int64_t rank = 0; rank < 4; rank++)
        synthetic_add_call(run, rank, "MPI_File_write_at", KIND_IO, 100, 5.5, SYNTHETIC_GIB);
    diagnose(run);
    CHECK_TEXT("MPI-IO", found_ids(), "io-bound");
}

static void test_polling_between_pieces_of_work(void)
{
    for (int blurred = 0; blurred < 2; blurred++) {
        struct run *run = run_of(1, "56");

        synthetic_add_call(run, 0, "MPI_Iprobe", KIND_POLL, 100000000, 5, 0);
        run->processes->slow_gap_ns = synthetic_ns(4 * blurred);
        CHECK("warns only if sure", (findings_at_least(diagnose(run), SEVERITY_WARNING) == 0) == blurred);
        CHECK_CONTAINS("fix", found("communication-bound")->fix, "Poll less often");
    }
}

static void test_faults_of_the_record_come_first(void)
{
    struct run *run = run_of(1, "9000");

    run->world_size++;
    diagnose(run);
    CHECK("less severe", found("missing-ranks")->severity < found("serial-rank")->severity);
    CHECK_CONTAINS("order", found_ids(), "missing-ranks serial-rank");
}

UNIT_MAIN(TEST(test_files_are_not_reported_twice), TEST(test_polling_between_pieces_of_work),
          TEST(test_sharing_explains_imbalance_only_if_the_busiest_rank_shared),
          TEST(test_a_slightly_slower_node_is_not_slow), TEST(test_faults_of_the_record_come_first),
          TEST(test_useful_times_name_their_cause), TEST(test_imbalance_costs_what_perfect_balance_saves),
          TEST(test_a_node_with_more_work_is_not_slow), TEST(test_moving_imbalance_is_not_communication),
          TEST(test_communication_and_off_node_traffic), TEST(test_openmp_imbalance),
          TEST(test_openmp_serial_code_and_overhead), TEST(test_uneven_nodes),
          TEST(test_findings_are_ordered_by_cost))
