/* Other tests take their known answers from the builder, so it must keep its word. */
#include "tests/support/synthetic.h"
#include "tests/support/unit.h"

static void test_ranks_are_dealt_as_asked(void)
{
    static const struct {
        const char *name;
        int64_t placement, ranks, nodes[8];
    } cases[] = {
        { "block", SYNTHETIC_BLOCK, 8, { 0, 0, 0, 0, 1, 1, 1, 1 } },
        { "uneven block", SYNTHETIC_BLOCK, 5, { 0, 0, 0, 1, 1 } },
        { "cyclic", SYNTHETIC_CYCLIC, 8, { 0, 1, 0, 1, 0, 1, 0, 1 } },
        { "plane", 2, 8, { 0, 0, 1, 1, 0, 0, 1, 1 } },
    };

    for (size_t i = 0; i < COUNT(cases); i++) {
        struct run *run = synthetic_run(
            (struct synthetic){ .nodes = 2, .ranks = cases[i].ranks, .placement = cases[i].placement });

        for (int64_t rank = 0; rank < cases[i].ranks; rank++)
            CHECK(cases[i].name, run_rank(run, rank)->node == cases[i].nodes[rank]);
        run_free(run);
    }
}

static void test_each_thread_has_a_core(void)
{
    struct run *run =
        synthetic_run((struct synthetic){ .ranks = 2, .threads = 2, .hardware = "pack:2 core:2 pu:2" });

    CHECK_TEXT("rank", run->processes[1].affinity, "4-7");
    CHECK_TEXT("thread", run->processes[1].threads[1].affinity, "6-7");
    CHECK_TEXT("cpuset", run->nodes[0].cpuset, "0-7");
    run_free(run);
}

static void test_times_stay_consistent(void)
{
    struct run *run = synthetic_run((struct synthetic){ .threads = 2 });
    const struct process *p = synthetic_rank(run, 2);

    synthetic_set_useful(run, 2, 4);
    synthetic_add_call(run, 2, "MPI_Recv", KIND_POINT, 7, 1, 0);
    CHECK("useful", process_useful_ns(p) == 4 * NS_PER_S);
    CHECK("calls", p->calls[0].time_ns == 5 * NS_PER_S && p->calls[1].time_ns == NS_PER_S);
    CHECK("threads", p->threads[0].mpi_ns == 6 * NS_PER_S && p->threads[1].omp_work_ns == 4 * NS_PER_S);
    CHECK("timeline", p->useful_permille.count == 50 && p->useful_permille.values[49] == 400);
    run_free(run);
}

UNIT_MAIN(TEST(test_ranks_are_dealt_as_asked), TEST(test_each_thread_has_a_core),
          TEST(test_times_stay_consistent))
