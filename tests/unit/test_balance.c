/* Efficiencies, the judged window, the timeline and the calls, against answers worked by hand. */
#include "analyzer/balance/balance.h"
#include "tests/support/synthetic.h"
#include "tests/support/unit.h"

#include <math.h>

#define EXACT 1e-9

static struct run *run_with(int64_t nodes, int64_t ranks, const double *useful)
{
    struct run *run = synthetic_run((struct synthetic){ .nodes = nodes, .ranks = ranks });

    for (int64_t rank = 0; rank < ranks; rank++)
        synthetic_set_useful(run, rank, useful[rank]);
    return run;
}

static void finish(struct balance *balance, struct run *run)
{
    balance_free(balance);
    run_free(run);
}

/* The rank was last seen after `steps` of its 50, each 0.2 s. */
static void cut_short(struct run *run, int64_t rank, size_t steps, enum ending ending)
{
    struct process *p = synthetic_rank(run, rank);

    p->ending = ending;
    p->end_ns = p->init_end_ns + (int64_t)steps * p->step_ns;
    p->mpi_ns = p->mpi_ns / 50 * (int64_t)steps;
    p->useful_permille.count = p->memory_kib.count = steps;
}

static void test_efficiencies(void)
{
    static const struct {
        const char *name;
        int64_t nodes, ranks;
        double useful[4], balance, communication, between, saving_s;
        size_t slowest;
    } cases[] = {
        { "even", 1, 4, { 8, 8, 8, 8 }, 1, 0.8, 1, 0, 0 },
        { "one straggler", 1, 4, { 2, 2, 2, 6 }, 0.5, 0.6, 1, 3, 3 },
        { "one rank", 1, 1, { 7 }, 1, 0.7, 1, 0, 0 },
        { "a slow node", 2, 4, { 5, 5, 10, 10 }, 0.75, 1, 0.75, 2.5, 2 },
        { "uneven on each node", 2, 4, { 10, 5, 5, 10 }, 0.75, 1, 1, 2.5, 0 },
        { "both", 2, 4, { 2, 2, 4, 8 }, 0.5, 0.8, 4.0 / 6, 4, 3 },
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        struct run *run = run_with(cases[i].nodes, cases[i].ranks, cases[i].useful);
        struct balance *balance = balance_compute(run);
        const char *name = cases[i].name;

        CHECK(name, balance->basis == BASIS_WHOLE_RUN && !balance->too_short && !balance->uncertain);
        CHECK_NEAR(name, balance->load_balance, cases[i].balance, EXACT);
        CHECK_NEAR(name, balance->communication_efficiency, cases[i].communication, EXACT);
        CHECK_NEAR(name, balance->parallel_efficiency, cases[i].balance * cases[i].communication, EXACT);
        CHECK_NEAR(name, balance->between_nodes, cases[i].between, EXACT);
        CHECK_NEAR(name, balance->within_nodes, cases[i].balance / cases[i].between, EXACT);
        CHECK_NEAR(name, balance->saving_ns, cases[i].saving_s * 1e9, 1);
        CHECK(name, balance->slowest == cases[i].slowest && !balance->timeline.moves);
        finish(balance, run);
    }
}

static void test_ranks_seen_at_different_moments(void)
{
    static const struct {
        const char *name;
        enum ending early, others;
        size_t steps;
        enum balance_basis basis;
        double balance, elapsed_s;
    } cases[] = {
        { "a lost node", ENDING_UNSEEN, ENDING_UNSEEN, 20, BASIS_COMMON_WINDOW, 1, 4 },
        { "one aborts later", ENDING_UNSEEN, ENDING_ABORTED, 45, BASIS_COMMON_WINDOW, 1, 9 },
        { "one exits, one hangs", ENDING_EXITED, ENDING_UNSEEN, 10, BASIS_COMMON_WINDOW, 1, 2 },
        { "one really finished early", ENDING_FINALIZED, ENDING_FINALIZED, 25, BASIS_WHOLE_RUN, 0.75, 10 },
        { "likewise, the other still runs", ENDING_FINALIZED, ENDING_UNSEEN, 25, BASIS_WHOLE_RUN, 0.75, 10 },
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        struct run *run = run_with(2, 2, (double[]){ 8, 8 });

        cut_short(run, 0, cases[i].steps, cases[i].early);
        synthetic_rank(run, 1)->ending = cases[i].others;

        struct balance *balance = balance_compute(run);
        CHECK(cases[i].name, balance->basis == cases[i].basis);
        CHECK_NEAR(cases[i].name, balance->load_balance, cases[i].balance, EXACT);
        CHECK_NEAR(cases[i].name, balance->communication_efficiency, 0.8, EXACT);
        CHECK_NEAR(cases[i].name, balance->elapsed_ns, cases[i].elapsed_s * 1e9, 1);
        CHECK(cases[i].name, !balance->timeline.moves);
        finish(balance, run);
    }
}

static void test_common_window_of_unequal_steps(void)
{
    struct run *run = run_with(2, 2, (double[]){ 4, 8 });
    struct process *lost = synthetic_rank(run, 0);

    lost->step_ns /= 4; /* 50 steps of 0.05 s: the other rank's 12 whole steps fit in them */
    lost->end_ns = lost->init_end_ns + 50 * lost->step_ns;
    lost->mpi_ns /= 4;
    lost->ending = ENDING_UNSEEN;

    struct balance *balance = balance_compute(run);
    CHECK_NEAR("window", balance->elapsed_ns, 2.4e9, 1);
    CHECK_NEAR("balance", balance->load_balance, 0.75, EXACT);
    CHECK("steps", balance->timeline.step_count == 12);
    CHECK_NEAR("first step", balance->timeline.steps[0].mean_useful, 0.6, EXACT);
    finish(balance, run);
}

static void test_unknown_stays_unknown(void)
{
    struct run *run = run_with(2, 2, (double[]){ 8, 8 });

    cut_short(run, 0, 0, ENDING_UNSEEN);
    struct balance *balance = balance_compute(run);
    CHECK("lost at once", balance->basis == BASIS_NO_OVERLAP && isnan(balance->load_balance));
    balance_free(balance);

    run->processes[0].init_end_ns = run->processes[1].init_end_ns = UNKNOWN;
    balance = balance_compute(run);
    CHECK("in MPI_Init", balance->basis == BASIS_NO_TIMES && isnan(balance->parallel_efficiency));
    CHECK("in MPI_Init",
          balance->saving_ns == UNKNOWN && !balance->too_short && isnan(balance->between_nodes));
    finish(balance, run);

    run = run_with(1, 2, (double[]){ 0, 0 });
    balance = balance_compute(run);
    CHECK("no work", isnan(balance->load_balance) && balance->parallel_efficiency == 0);
    finish(balance, run);
}

static void test_slow_polling_is_uncertain(void)
{
    struct run *run = run_with(1, 2, (double[]){ 10, 9 });

    synthetic_rank(run, 1)->slow_gap_ns = synthetic_ns(7);
    struct balance *balance = balance_compute(run);
    CHECK("uncertain", balance->uncertain);
    CHECK_NEAR("as work", balance->load_balance, 0.95, EXACT);
    CHECK_NEAR("as waiting", balance->polling_load_balance, 0.6, EXACT);
    finish(balance, run);
}

static void test_waiting_for_a_cpu_is_told(void)
{
    struct run *run = run_with(1, 2, (double[]){ 8, 8 });
    struct balance *balance = balance_compute(run);

    CHECK("a CPU each", !balance->contended);
    balance_free(balance);
    synthetic_rank(run, 1)->threads->cpu_wait_ns = synthetic_ns(5);
    balance = balance_compute(run);
    CHECK("one is taken", balance->contended);
    CHECK_NEAR("share", balance->cpu_wait_share, 0.25, EXACT);
    finish(balance, run);
}

static void test_imbalance_that_moves(void)
{
    struct run *run = synthetic_run((struct synthetic){ .ranks = 2 });
    uint32_t first[50], second[50];

    for (size_t i = 0; i < 50; i++) {
        first[i] = i < 25 ? 1000 : 200;
        second[i] = 1200 - first[i];
    }
    synthetic_set_timeline(run, 0, first);
    synthetic_set_timeline(run, 1, second);

    struct balance *balance = balance_compute(run);
    CHECK_NEAR("totals", balance->load_balance, 1, EXACT);
    CHECK_NEAR("steps", balance->timeline.load_balance, 0.6, EXACT);
    CHECK_NEAR("lost", balance->timeline.moving_ns, 4e9, 10);
    CHECK("moves", balance->timeline.moves && balance->timeline.steps[24].busiest == 0
                       && balance->timeline.steps[25].busiest == 1);
    finish(balance, run);
}

static void test_small_collectives_are_waiting(void)
{
    static const struct {
        const char *name;
        int64_t count, root_bytes;
        double wait_s;
    } cases[] = {
        { "few long calls", 1000, 8000, 3.9 },
        { "many short calls", 1000000, 8000000, 0 },
        { "the root sends much", 1000, 1000000000, 0 },
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        struct run *run = run_with(1, 2, (double[]){ 6, 6 });

        synthetic_add_call(run, 0, "MPI_Bcast", KIND_COLLECTIVE, cases[i].count, 4, cases[i].root_bytes);
        synthetic_add_call(run, 1, "MPI_Bcast", KIND_COLLECTIVE, cases[i].count, 4, 0);

        struct balance *balance = balance_compute(run);
        CHECK_NEAR(cases[i].name, balance->least_sync_wait_ns, cases[i].wait_s * 1e9, 1);
        CHECK(cases[i].name, balance->waits_in_turn == (cases[i].wait_s > 0));
        finish(balance, run);
    }
}

static void test_a_hang_is_not_waiting_in_turn(void)
{
    struct run *run = run_with(1, 2, (double[]){ 2, 2 });

    for (int64_t rank = 0; rank < 2; rank++) {
        synthetic_add_call(run, rank, "MPI_Barrier", KIND_COLLECTIVE, 1, 8, 0);
        synthetic_hang(run, rank, "MPI_Barrier", 8, UNKNOWN);
    }
    struct balance *balance = balance_compute(run);
    CHECK("hang", balance->least_sync_wait_ns == 0 && !balance->waits_in_turn);
    finish(balance, run);
}

static void test_a_run_under_a_second_is_too_short(void)
{
    struct run *run = synthetic_run((struct synthetic){ .seconds = 0.99 });
    struct balance *balance = balance_compute(run);

    CHECK("short", balance->too_short);
    finish(balance, run);
}

static void test_calls_are_ordered_by_time(void)
{
    struct run *run = run_with(1, 2, (double[]){ 9, 3 });

    synthetic_add_call(run, 1, "MPI_Recv", KIND_POINT, 3, 6, 0);
    struct balance *balance = balance_compute(run);
    const struct call_total *call = &balance->calls[0];

    CHECK_TEXT("name", call->name, "MPI_Recv");
    CHECK_NEAR("share", call->share, 0.75, EXACT);
    CHECK("by rank", call->mean_ns == synthetic_ns(3) && call->min_ns == 0 && call->max_process == 1);
    CHECK("by call", call->per_call_ns == synthetic_ns(2) && balance->call_count == 2);
    finish(balance, run);
}

UNIT_MAIN(TEST(test_efficiencies), TEST(test_ranks_seen_at_different_moments),
          TEST(test_common_window_of_unequal_steps), TEST(test_unknown_stays_unknown),
          TEST(test_slow_polling_is_uncertain), TEST(test_waiting_for_a_cpu_is_told),
          TEST(test_imbalance_that_moves), TEST(test_small_collectives_are_waiting),
          TEST(test_a_hang_is_not_waiting_in_turn), TEST(test_a_run_under_a_second_is_too_short),
          TEST(test_calls_are_ordered_by_time))
