/* What the monitor makes of a waiting rank, look by look. The rank's ticks are nanoseconds. */
#include "collector/monitor/rows/describe.h"
#include "schema/file/file.h"
#include "tests/support/scratch.h"
#include "tests/support/synthetic.h"
#include "tests/support/unit.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#define TICK_NS (500 * NS_PER_MS)

static struct member member;
static struct meter *meter;

static void start(void)
{
    free(member.block);
    struct block *block = calloc(1, sizeof *block);

    REQUIRE(block);
    block->rank.abi_known = true;
    member_init(&member, block, 7, (struct instant){ NS_PER_S, NS_PER_S });
    member.stage = STAGE_OPEN;
    member.world_size = 4;
    meter = block->meters;
}

static void look_after(int64_t ns)
{
    member.seen.ticks += (uint64_t)ns;
    member.seen.ns += ns;
    member.cpu_ns += ns;
    stall_sample(&member, DEPTH_FULL);
}

static double stalled_s(void)
{
    return member.stall.meter ? (double)(member.stall.to_ns - member.stall.from_ns) / 1e9 : 0;
}

static void look_often(int looks)
{
    while (looks--)
        look_after(TICK_NS);
}

static void test_a_stall_ends_with_progress_or_a_suspension(void)
{
    start();
    meter->call = CALL_Recv;
    look_often(9);
    CHECK_NEAR("from the first look", stalled_s(), 4, 0);
    meter->progressed++;
    look_often(3);
    CHECK_NEAR("a call returned", stalled_s(), 1, 0);
    look_after(100 * NS_PER_S);
    CHECK_NEAR("the job was suspended", stalled_s(), 0, 0);
    look_often(4);
    member.has_died = true;
    look_after(100 * NS_PER_S);
    CHECK_NEAR("and killed in that state", stalled_s(), 2, 0);
}

static void test_work_between_polls_is_no_stall(void)
{
    static const struct {
        const char *name, *script;
        double in_mpi, preempted_in_mpi, slow_gaps; /* shares of the time */
        int64_t polls_per_s;
        double want_s;
    } cases[] = {
        { "an empty loop", NULL, 1, 0, 0, 10000000, 4 },
        { "work", NULL, 0.3, 0, 0, 1000, 0 },
        { "work, on a CPU that each poll yields", NULL, 0.95, 0.94, 0, 1000, 0 },
        { "work in pieces of 300 ns", NULL, 0.25, 0, 0.75, 2500000, 0 },
        { "as long a loop in Python", "poll.py", 0.25, 0, 0.75, 2500000, 4 },
        { "work of 3 us in Python", "poll.py", 0.25, 0, 0.75, 250000, 0 },
    };

    for (size_t i = 0; i < COUNT(cases); i++) {
        start();
        member.row.script = cases[i].script;
        meter->poll_call = CALL_Test;
        for (int look = 0; look < 9; look++) {
            meter->poll_ended = member.seen.ticks + TICK_NS;
            stopwatch_add(&meter->mpi, (uint64_t)(cases[i].in_mpi * TICK_NS));
            meter->pauses.preempted[PLACE_MPI] += (uint64_t)(cases[i].preempted_in_mpi * TICK_NS);
            meter->slow_gap_ticks += (uint64_t)(cases[i].slow_gaps * TICK_NS);
            meter->calls[CALL_Test].count += (uint64_t)cases[i].polls_per_s / 2;
            look_after(TICK_NS);
        }
        CHECK_NEAR(cases[i].name, stalled_s(), cases[i].want_s, 0);
        look_often(5);
        CHECK_NEAR("no more polls", stalled_s(), 0, 0);
    }
}

static void poll_for(int looks, double in_mpi)
{
    meter->poll_call = CALL_Test;
    while (looks--) {
        meter->poll_ended = member.seen.ticks + TICK_NS;
        stopwatch_add(&meter->mpi, (uint64_t)(in_mpi * TICK_NS));
        look_after(TICK_NS);
    }
}

static void test_one_odd_span_does_not_end_a_long_stall(void)
{
    start();
    poll_for(201, 1);
    poll_for(1, 0);
    CHECK_NEAR("half a second of work", stalled_s(), 100.5, 0);
    poll_for(5, 0);
    CHECK_NEAR("three seconds", stalled_s(), 0, 0);
}

static void scribble(void *start, size_t size)
{
    static const uint32_t edges[] = { 0, 1, 2, 3, 4, UINT32_MAX, UINT32_MAX - 2, INT32_MAX };

    for (uint32_t *at = start; at < (uint32_t *)start + size / sizeof *at; at++)
        *at = random() % 4 ? edges[(size_t)random() % COUNT(edges)] : (uint32_t)random();
}

static void test_any_waits_give_a_run_that_opens(void)
{
    size_t rows = 0;

    scratch_enter();
    for (unsigned seed = 1; seed < CALL_Init; seed += 3) {
        struct run *run = synthetic_run((struct synthetic){ .ranks = 4 });
        struct error err = { "" };

        srandom(seed);
        start();
        member.block->rank.meters_used = 3;
        for (int i = 0; i < 3; i++) {
            meter[i].call = i ? (uint32_t)random() % (2 * CALL_COUNT) : seed;
            scribble(&meter[i].waits, sizeof meter->waits);
        }
        scribble(&member.block->comms, sizeof member.block->comms);
        look_often(4);
        REQUIRE(describe_waits(run, run->processes, &member));
        describe_open_call(run->processes, &member);
        rows += run->processes->wait_count;

        const int fd = open("run.db", O_RDWR | O_CREAT | O_TRUNC, 0600);
        struct run *back = file_write(run, fd, "run.db", &err) == 0 && close(fd) == 0
                               ? file_read("run.db", false, &err)
                               : NULL;
        CHECK(err.text, back != NULL);
        run_free(back);
        run_free(run);
    }
    CHECK("there were rows", rows > 1000);
}

UNIT_MAIN(TEST(test_a_stall_ends_with_progress_or_a_suspension), TEST(test_work_between_polls_is_no_stall),
          TEST(test_one_odd_span_does_not_end_a_long_stall), TEST(test_any_waits_give_a_run_that_opens))
