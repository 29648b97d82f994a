/* Grouping, the odd one out, freshness and memory, read from the text that a user sees. */
#include "report/report.h"
#include "tests/support/synthetic.h"
#include "tests/support/unit.h"

#include <stdlib.h>
#include <string.h>

/* Frees the run. The text is valid until the next call. */
static const char *status_text(struct run *run)
{
    static char text[4096];
    struct status *status = status_compute(run);
    FILE *out = fmemopen(text, sizeof text, "w");

    REQUIRE(out);
    report_write(out, "text", &(struct analysis){ .run = run, .status = status },
                 &(struct view){ .sections = SECTION(status), .detail = DETAIL_USUAL });
    fclose(out);
    status_free(status);
    run_free(run);
    return text;
}

/* A live job, all of whose ranks are in `call`. */
static struct run *all_in(int64_t ranks, const char *call, double seconds)
{
    struct run *run =
        synthetic_run((struct synthetic){ .nodes = 2, .ranks = ranks, .seconds = 400, .useful = 0.1 });

    for (int64_t rank = 0; rank < ranks; rank++) {
        synthetic_hang(run, rank, call, seconds, UNKNOWN);
        synthetic_rank(run, rank)->alive = true;
    }
    run->state = RUN_RUNNING;
    return run;
}

static void move_to(struct run *run, int64_t rank, const char *call, int64_t peer)
{
    synthetic_hang(run, rank, call, 340, peer);
    synthetic_rank(run, rank)->in_call = call;
    synthetic_rank(run, rank)->alive = true;
}

static void test_one_rank_holds_up_the_rest(void)
{
    struct run *run = all_in(512, "MPI_Barrier", 340);

    move_to(run, 0, "MPI_Recv", 7);
    const char *text = status_text(run);
    CHECK_CONTAINS("groups", text,
                   "  ranks 1-511 in MPI_Barrier for 340 s\n  rank 0 in MPI_Recv from rank 7 for 340 s\n");
    CHECK_CONTAINS("odd", text, "Odd one out: rank 0,");
}

static void test_the_odd_one_out(void)
{
    struct run *run = all_in(2, "MPI_Barrier", 340);
    move_to(run, 1, NULL, UNKNOWN);
    CHECK_CONTAINS("one of two computes", status_text(run), "Odd one out: rank 1,");

    run = all_in(8, "MPI_Barrier", 340);
    move_to(run, 2, "MPI_Recv", 5);
    move_to(run, 5, NULL, UNKNOWN);
    CHECK_CONTAINS("the end of a chain", status_text(run), "Odd one out: rank 5,");

    run = all_in(8, "MPI_Barrier", 0.1);
    synthetic_rank(run, 3)->ending = ENDING_ABORTED;
    CHECK_CONTAINS("an abort", status_text(run), "rank 3 called MPI_Abort\n  Odd one out: rank 3,");

    run = all_in(8, "MPI_Barrier", 340);
    synthetic_rank(run, 6)->alive = false;
    CHECK_CONTAINS("a death", status_text(run),
                   "rank 6 gone, last seen in MPI_Barrier for 340 s\n  Odd one out: rank 6,");
}

static void test_nobody_is_odd(void)
{
    struct run *run = all_in(8, "MPI_Allreduce", 0.002);
    move_to(run, 1, NULL, UNKNOWN);
    CHECK("ordinary traffic", !strstr(status_text(run), "Odd"));

    run = all_in(2, "MPI_Barrier", 340);
    move_to(run, 0, "MPI_Ssend", 1);
    move_to(run, 1, "MPI_Ssend", 0);
    const char *text = status_text(run);
    CHECK_CONTAINS("deadlock", text,
                   "rank 0 in MPI_Ssend to rank 1 for 340 s\n  rank 1 in MPI_Ssend to rank 0");
    CHECK("deadlock", !strstr(text, "Odd"));

    run = all_in(64, "MPI_Barrier", 340);
    for (int64_t rank = 0; rank < 64; rank++)
        move_to(run, rank, "MPI_Recv", (rank + 1) % 64);
    text = status_text(run);
    CHECK_CONTAINS("ring", text, "ranks 0-63 in MPI_Recv for 340 s\n");
    CHECK("ring", !strstr(text, "Odd"));
}

static void test_missing_ranks_and_a_silent_node(void)
{
    struct run *run = all_in(8, "MPI_Barrier", 340);

    synthetic_drop(run, 5);
    run->nodes[0].write_interval_ns = run->nodes[1].write_interval_ns = 10 * NS_PER_S;
    run->nodes[1].written_at = run->nodes[0].written_at - 100 * NS_PER_S;
    run->opened_at = run->nodes[0].written_at + 2 * NS_PER_S;

    const char *text = status_text(run);
    CHECK_CONTAINS("missing", text, "rank 5 left no record\n");
    CHECK_CONTAINS("age", text, "Last written 2.00 s ago.\n  node2 fell silent 100 s before");
}

static void test_memory(void)
{
    static const struct {
        const char *name;
        uint32_t mib_a_step, rises_from, rises_until;
        const char *want;
    } cases[] = {
        { "flat", 0, 0, 0, "1 GiB of 4 GiB, not climbing." },
        { "a leak", 16, 17, 49,
          "1.50 GiB of 4 GiB, climbing by 16 MiB/s.\n  At that rate it would have reached the limit in 160 "
          "s." },
        { "allocated at the start", 64, 0, 16, "2 GiB of 4 GiB, not climbing." },
        { "one late allocation", 1024, 47, 48, "2 GiB of 4 GiB, not climbing." },
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        struct run *run = synthetic_run((struct synthetic){ .ranks = 1, .seconds = 50 });
        uint32_t mib = 1024;

        run->nodes->cgroup_memory_bytes = 4 * SYNTHETIC_GIB;
        for (uint32_t step = 0; step < 50; step++) {
            mib += step > cases[i].rises_from && step <= cases[i].rises_until ? cases[i].mib_a_step : 0;
            run->processes->memory_kib.values[step] = mib * 1024;
        }
        CHECK_CONTAINS(cases[i].name, status_text(run), cases[i].want);
    }
}

UNIT_MAIN(TEST(test_one_rank_holds_up_the_rest), TEST(test_the_odd_one_out), TEST(test_nobody_is_odd),
          TEST(test_missing_ranks_and_a_silent_node), TEST(test_memory))
