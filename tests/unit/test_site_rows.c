/* What the monitor makes of a rank's table of call sites. */
#include "collector/monitor/code/places.h"
#include "collector/monitor/rows/describe.h"
#include "tests/support/unit.h"

#include <stdlib.h>
#include <string.h>

#define MS ((uint64_t)NS_PER_MS)
#define MIB (UINT64_C(1) << 20)

static struct block *block;
static struct member member;
static struct run *run;
static struct process process;

/* A rank whose ticks are nanoseconds, and whose code cannot be placed: each call is one path. */
static struct site *start_rank(uint32_t sites, int64_t world_size)
{
    free(block);
    REQUIRE((block = calloc(1, sizeof *block)) != NULL);
    member_init(&member, block, 7, (struct instant){ 10000 * MS, 10 * NS_PER_S });
    member.world_size = world_size;
    block->sites.site_count = sites;
    return &block->sites.sites[1];
}

static const struct path_time *describe(void)
{
    run_free(run);
    process = blank_process;
    sites_sample(&member, DEPTH_FULL);
    REQUIRE((run = run_new()) && places_begin_run(run) && paths_begin_run(run));
    REQUIRE(describe_sites(run, &process, &member));
    return process.path_times;
}

static void test_small_calls_go_at_the_pace_of_the_quick_ones(void)
{
    struct site *site = start_rank(1, 4);

    *site = (struct site){ .call = CALL_Recv,
                           .count = 100,
                           .ticks = 500 * MS + 50000,
                           .span_ticks = 800 * MS,
                           .slow_count = 50,
                           .slow_ticks = 500 * MS,
                           .small_count = 50,
                           .small_ticks = 500 * MS,
                           .least_small_ticks = 9 * MS,
                           .partner = 3,
                           .partner_lead = 400 * MS };
    const struct path_time *row = describe();
    CHECK_NEAR("50 of 1 us, and twice that for the others", row->unhindered_ns, 150000, 1);
    CHECK("the rest", row->peer == 3 && row->members == UNKNOWN && row->before_ns == 300 * NS_PER_MS - 50000);
    site->partner_lead = 50 * MS;
    CHECK("no majority", describe()->peer == UNKNOWN);
}

static void test_large_calls_ignore_outliers(void)
{
    static const struct {
        const char *name;
        enum call_id call;
        struct pace_bin bins[3];
        double want_ms;
    } cases[] = {
        { "half were kept waiting", CALL_Send, { { 50 * MIB, 50 * MS }, { 50 * MIB, 950 * MS } }, 100 },
        { "one was lucky", CALL_Send, { { MIB, MS }, { 99 * MIB, 999 * MS } }, 1000 },
        { "or came last, of 64", CALL_Allreduce, { { MIB, MS }, { 99 * MIB, 999 * MS } }, 100 },
        { "half moved no data", CALL_Wait, { { 50 * MIB, MS / 4 }, { 50 * MIB, 999 * MS } }, 1000 },
    };

    for (size_t i = 0; i < COUNT(cases); i++) {
        struct site *site = start_rank(1, 64);
        struct tally *tally = &block->sites.tallies[1];

        *site = (struct site){ .call = (uint16_t)cases[i].call,
                               .count = 100,
                               .ticks = 1000 * MS,
                               .slow_count = 100,
                               .slow_ticks = 1000 * MS,
                               .tally = 1 };
        *tally = (struct tally){ .bytes = 100 * MIB, .ticks = 1000 * MS };
        memcpy(tally->bins, cases[i].bins, sizeof cases[i].bins);
        CHECK_NEAR(cases[i].name, describe()->unhindered_ns, cases[i].want_ms * 1e6, 1e4);
    }
}

static void test_an_open_call_counts(void)
{
    *start_rank(1, 4) = (struct site){ .call = CALL_Barrier, .count = 1, .partner = INT64_C(2) << 32 | 77 };
    block->meters->call = CALL_Barrier;
    block->meters->entered = 6000 * MS;
    block->meters->sites = (struct meter_sites){ .open = 1, .left = 5000 * MS };

    const struct path_time *row = describe();
    CHECK("times", row->time_ns == 4 * NS_PER_S && row->unhindered_ns == 0 && row->before_ns == NS_PER_S);
    CHECK("the rest", row->incomplete == 1 && row->members == 2 && row->comm == 77);
}

static void test_a_late_rank_lists_what_its_neighbour_waits_in(void)
{
    enum { SITES = 40 };

    for (int late = 0; late < 2; late++) {
        struct site *sites = start_rank(SITES, 1000);

        for (int i = 0; i < SITES; i++)
            sites[i] = (struct site){ .call = (uint16_t)(CALL_Put + i), .count = 1, .ticks = MS };
        sites[SITES - 1].ticks = late ? 1 : 9000 * MS;
        const struct path_time *rows = describe(), *other = &rows[process.path_time_count - 1];
        CHECK_TEXT("first", run->call_paths[rows->path].call, call_name(CALL_Put + SITES - 1));
        CHECK("other", process.path_time_count == 25 && other->path == UNKNOWN && other->count == SITES - 24);
    }
}

static void test_any_table_gives_valid_rows(void)
{
    static const uint32_t edges[] = {
        0, 0, 1, 2, CALL_Allreduce << 16, CALL_Test << 16, INT32_MAX, UINT32_MAX
    };

    for (unsigned seed = 1; seed <= 200; seed++) {
        srandom(seed);
        start_rank(seed % 10 ? 3 : UINT32_MAX, seed % 7 ? 4 : UNKNOWN);
        uint32_t *parts[] = { (void *)block->sites.sites, (void *)block->sites.tallies,
                              (void *)block->meters };
        for (int stroke = 0; stroke < 600; stroke++)
            parts[random() % 3][random() % 140] = edges[(size_t)random() % COUNT(edges)];
        for (const struct path_time *row = describe(); row < process.path_times + process.path_time_count;
             row++)
            CHECK("bounds", row->path < (int64_t)run->call_path_count && row->incomplete >= 0
                                && row->incomplete <= row->count && row->count <= RUN_MAX_AMOUNT
                                && row->unhindered_ns >= 0 && row->unhindered_ns <= row->time_ns
                                && row->time_ns <= RUN_MAX_NS && row->before_ns >= 0 && row->bytes >= 0
                                && row->peer < 4 && row->members <= RUN_MAX_RANKS && row->comm >= UNKNOWN);
    }
}

UNIT_MAIN(TEST(test_small_calls_go_at_the_pace_of_the_quick_ones), TEST(test_large_calls_ignore_outliers),
          TEST(test_an_open_call_counts), TEST(test_a_late_rank_lists_what_its_neighbour_waits_in),
          TEST(test_any_table_gives_valid_rows))
