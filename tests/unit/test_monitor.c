/* The monitor's logic, apart from its system calls: when it writes, and what it makes of a rank's memory. */
#include "collector/monitor/rows/describe.h"
#include "collector/monitor/schedule.h"
#include "schema/file/file.h"
#include "tests/support/scratch.h"
#include "tests/support/unit.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define START_NS NS_PER_S

/* A node whose ranks all came back from MPI_Init at START_NS. */
static struct schedule started_node(int64_t ranks, int64_t first_rank, int64_t world_size)
{
    struct schedule schedule = { .started_ns = START_NS };

    for (int64_t i = 0; i < ranks; i++) {
        schedule_join(&schedule);
        schedule_place(&schedule, first_rank + i, world_size, START_NS);
    }
    return schedule;
}

/* Waits for the next write, and returns its time in seconds after the start. */
static double next_write_s(struct schedule *schedule, int64_t now_ns)
{
    int64_t until_ns = now_ns;

    while (schedule_next(schedule, now_ns, &until_ns) == STEP_WAIT)
        now_ns = until_ns;
    return (double)(now_ns - START_NS) / 1e9;
}

static void test_writes_keep_their_pace(void)
{
    static const struct {
        const char *name;
        int64_t ranks, first_rank, world_size, age_s;
        double first_s, interval_s;
    } cases[] = {
        { "young", 4, 0, 4, 3, 0.1, 0.8 },
        { "one rank", 1, 0, 1, 3, 0.1, 3.2 },
        { "older", 4, 0, 4, 100, 0.1, 8 },
        { "a day old", 4, 0, 800, 86400, 0.1, 48 },
        { "the middle of 10,000 nodes", 100, 500000, 1000000, 30, 25.1, 50 },
    };

    for (size_t i = 0; i < COUNT(cases); i++) {
        struct schedule schedule = started_node(cases[i].ranks, cases[i].first_rank, cases[i].world_size);

        CHECK_NEAR(cases[i].name, next_write_s(&schedule, START_NS), cases[i].first_s, 1e-6);
        schedule.written_ns = START_NS + cases[i].age_s * NS_PER_S;
        CHECK_NEAR(cases[i].name, schedule_interval_ns(&schedule), cases[i].interval_s * 1e9, 10);
        CHECK_NEAR(cases[i].name, next_write_s(&schedule, START_NS) - (double)cases[i].age_s,
                   cases[i].interval_s, 1e-6);
    }
}

static void test_an_early_rank_does_not_set_the_pace_for_good(void)
{
    struct schedule schedule = started_node(1, 0, 12800);

    next_write_s(&schedule, START_NS);
    CHECK_NEAR("taken for one of 12,800 nodes", schedule_interval_ns(&schedule), 64e9, 10);
    for (int i = 1; i < 128; i++)
        schedule_join(&schedule);
    CHECK_NEAR("one of 100", schedule_interval_ns(&schedule), 0.8e9, 10);
}

static void test_a_large_launch_writes_in_groups(void)
{
    static const int64_t cases[][3] = {
        /* the node, of how many, and its group */
        { 255, 256, 0 }, { 0, 257, 1 }, { 1, 10000, 2 }, { 156, 10000, 157 }, { 157, 10000, 1 },
    };

    for (size_t i = 0; i < COUNT(cases); i++) {
        struct schedule schedule = started_node(100, 100 * cases[i][0], 100 * cases[i][1]);

        CHECK_NEAR("100 ranks per node", schedule_group(&schedule), cases[i][2], 0);
    }
}

static void test_endings_are_written_promptly(void)
{
    struct schedule schedule = started_node(2, 0, 2);
    const int64_t late_ns = START_NS + 1000 * NS_PER_S;
    int64_t until_ns;

    next_write_s(&schedule, late_ns);
    schedule.urgent = true;
    CHECK_NEAR("a failing rank", next_write_s(&schedule, late_ns + NS_PER_S), 1001, 1e-6);
    schedule_finalize(&schedule, late_ns + 2 * NS_PER_S);
    schedule_finalize(&schedule, late_ns + 3 * NS_PER_S);
    CHECK_NEAR("all have finalized, and live on", next_write_s(&schedule, late_ns + 3 * NS_PER_S), 1003.25,
               1e-6);
    schedule_leave(&schedule, true);
    CHECK("one has left", schedule_next(&schedule, late_ns + 4 * NS_PER_S, &until_ns) == STEP_WAIT);
    schedule_leave(&schedule, true);
    CHECK("both have", schedule_next(&schedule, late_ns + 4 * NS_PER_S, &until_ns) == STEP_FINISH);

    schedule = started_node(1, 0, 2);
    schedule_withdraw(&schedule);
    CHECK("no rank stayed", schedule_next(&schedule, late_ns, &until_ns) == STEP_DISCARD);
}

/* A rank whose ticks are nanoseconds. Its window opened at 2 s, and it has been in a receive since 5 s. */
static struct block *new_block(void)
{
    struct block *block = calloc(1, sizeof *block);

    REQUIRE(block);
    block->rank = (struct rank_record){ .identity = { .program = "app", .started_at = 1 },
                                        .started_ns = NS_PER_S,
                                        .stage = STAGE_OPEN,
                                        .number = 1,
                                        .world_size = 4,
                                        .abi_known = true,
                                        .opened.at = { 2 * NS_PER_S, 2 * NS_PER_S },
                                        .meters_used = 2 };
    block->threads.used = 1;
    block->threads.slots[0] =
        (struct thread_slot){ .state = SLOT_LIVING, .role = ROLE_MAIN, .meter = 1, .tid = 7 };
    for (int i = 0; i < 2; i++) {
        block->meters[i].calls[CALL_Send] = (struct call_total){ .count = 10, .ticks = 100, .bytes = 80 };
        block->meters[i].traffic.count = 1;
        block->meters[i].traffic.peers[0] = (struct peer_total){ 3, 10, 80 };
    }
    block->meters->calls[CALL_Recv].count = 1;
    block->meters->call = CALL_Recv;
    block->meters->entered = 5 * NS_PER_S;
    stopwatch_start(&block->meters->mpi, 5 * NS_PER_S);
    return block;
}

/* As seen at 6 s. NULL if the rank has no place in its world, which the writer leaves out. */
static struct run *describe_block(struct block *block, struct member *member)
{
    struct run *run = run_new();

    member_init(member, block, 7, (struct instant){ 6 * NS_PER_S, 6 * NS_PER_S });
    while (member->stage != STAGE_WITHDRAWN && member_advance(member))
        ;
    threads_read_table(member);
    REQUIRE(run && (run->nodes = run_alloc(run, 1, sizeof *run->nodes)) != NULL);
    *run->nodes = blank_node;
    run->nodes->host = "node";
    run->node_count = 1;
    run->id = "launch";
    run->world_size = member->world_size;
    run->processes = run_alloc(run, 1, sizeof *run->processes);
    run->call_names = run_alloc(run, CALL_COUNT, sizeof *run->call_names);
    if (member->row.rank == UNKNOWN || member->stage == STAGE_WITHDRAWN) {
        run_free(run);
        run = NULL;
    } else {
        REQUIRE(describe_member(run, member) && run_index(run) == 0);
    }
    free(member->threads.items);
    return run;
}

static void test_a_block_becomes_rows(void)
{
    struct member member;
    struct block *block = new_block();
    struct run *run = describe_block(block, &member);

    REQUIRE(run);
    const struct process *p = run->processes;
    CHECK("times",
          p->rank == 1 && p->init_end_ns == NS_PER_S && p->end_ns == 5 * NS_PER_S && p->mpi_ns == NS_PER_S);
    CHECK_TEXT("the open call", p->in_call, "MPI_Recv");
    REQUIRE(p->call_count == 2 && p->traffic_count == 1 && p->thread_count == 1);
    CHECK("two threads' sends",
          p->calls[0].count == 20 && p->calls[0].bytes == 160 && p->traffic->messages == 20);
    CHECK("it counts up to now", p->calls[1].count == 1 && p->calls[1].time_ns == NS_PER_S);
    CHECK("what was never sampled", p->cpu_ns == UNKNOWN && p->threads->window_cpu_ns == UNKNOWN);
    run_free(run);
    free(block);
}

static void scribble(void *start, size_t size)
{
    static const uint64_t edges[] = { 0,          1,        2, UINT64_MAX, INT64_MAX, (uint64_t)INT64_MIN,
                                      UINT32_MAX, INT32_MAX };

    for (long strokes = random() % 40; strokes > 0; strokes--) {
        uint64_t value =
            random() % 2 ? edges[(size_t)random() % COUNT(edges)] : (uint64_t)random() << random() % 40;
        memcpy((char *)start + (size_t)random() % (size / 8) * 8, &value, sizeof value);
    }
}

static void test_any_block_gives_a_run_that_opens(void)
{
    size_t opened = 0;

    scratch_enter();
    for (unsigned seed = 1; seed <= 300; seed++) {
        struct block *block = new_block();
        struct member member;
        struct error err = { "" };

        srandom(seed);
        scribble(&block->rank.identity.launcher_rank, 4 * sizeof(int64_t));
        if (seed % 2)
            scribble(&block->rank.start_ticks,
                     sizeof block->rank - offsetof(struct rank_record, start_ticks));
        scribble(&block->threads, offsetof(struct thread_table, slots[2]));
        scribble(block->meters, offsetof(struct meter, calls[4]));
        scribble(&block->meters->traffic, 16);
        scribble(block->meters->traffic.peers, sizeof(struct peer_total));

        struct run *run = describe_block(block, &member);
        if (run) {
            int fd = open("block.db", O_RDWR | O_CREAT | O_TRUNC, 0600);
            bool written = file_write(run, fd, "block.db", &err) == 0 && close(fd) == 0;
            struct run *back = written ? file_read("block.db", false, &err) : NULL;

            CHECK(err.text, back != NULL);
            opened += back != NULL;
            run_free(back);
        }
        run_free(run);
        free(block);
    }
    CHECK("most had a place", opened > 150);
}

UNIT_MAIN(TEST(test_writes_keep_their_pace), TEST(test_an_early_rank_does_not_set_the_pace_for_good),
          TEST(test_a_large_launch_writes_in_groups), TEST(test_endings_are_written_promptly),
          TEST(test_a_block_becomes_rows), TEST(test_any_block_gives_a_run_that_opens))
