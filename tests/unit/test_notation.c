/* Units, CPU lists, rank lists and shell words. */
#include "analyzer/ranklist.h"
#include "base/cpulist.h"
#include "base/shell.h"
#include "base/units.h"
#include "tests/support/unit.h"

#include <math.h>
#include <stdlib.h>

static void test_units(void)
{
    const struct {
        struct label got;
        const char *want;
    } cases[] = {
        { as_duration(UNKNOWN), "-" },
        { as_duration(0), "0 s" },
        { as_duration(850), "850 ns" },
        { as_duration(12340000), "12.3 ms" },
        { as_duration(999600000), "1.00 s" },
        { as_duration(340 * NS_PER_S), "340 s" },
        { as_duration(1500 * NS_PER_S), "25.0 min" },
        { as_duration(11520 * NS_PER_S), "3.20 h" },
        { as_seconds(15559999999), "15.56" },
        { as_seconds(UNKNOWN), "-" },
        { as_bytes(512), "512 B" },
        { as_bytes(0x1.8p30), "1.50 GiB" },
        { as_bytes(0x3p30), "3 GiB" },
        { as_bytes(0x1p20 - 1), "1.00 MiB" },
        { as_bytes(NAN), "-" },
        { as_percent(0.75), "75%" },
        { as_percent(0.004), "0.4%" },
        { as_percent(0.0001), "<0.1%" },
        { as_percent(0.997), "99.7%" },
        { as_ratio(NAN), "-" },
        { as_amount(950), "950" },
        { as_amount(999999), "1.00M" },
        { as_count(1, "rank"), "1 rank" },
        { as_count(2, "process"), "2 processes" },
        { as_utc_time(86400 * NS_PER_S), "1970-01-02T00:00:00Z" },
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        CHECK_TEXT(cases[i].want, cases[i].got.text, cases[i].want);
}

static void test_cpu_lists(void)
{
    static const char *const good[][2] = {
        { "0-3,8", "0-3,8" }, { "3,1,2", "1-3" }, { "010", "10" }, { "8191", "8191" }
    };
    static const char *const bad[] = { "",    "0-4000000000", "8192", "0-",  "-1",
                                       "3-1", "1,,2",         "1,",   "0x3", "99999999999999999999999" };
    struct cpulists *cache = cpulists_new();

    for (size_t i = 0; i < COUNT(good); i++) {
        hwloc_const_bitmap_t cpus = cpulists_get(cache, good[i][0]);

        REQUIRE(cpus);
        char *text = cpulist_format(cpus);
        CHECK_TEXT(good[i][0], text, good[i][1]);
        free(text);
    }
    for (size_t i = 0; i < COUNT(bad); i++)
        CHECK(bad[i], !cpulists_get(cache, bad[i]));

    hwloc_const_bitmap_t first = cpulists_get(cache, "0-3,8");
    CHECK("cached", cpulists_get(cache, "5") != first && cpulists_get(cache, (char[]){ "0-3,8" }) == first);
    CHECK("unknown", !cpulists_get(cache, NULL));
    cpulists_free(cache);
}

static void test_rank_lists(void)
{
    static const struct {
        int64_t ranks[6];
        size_t count, limit;
        const char *want;
    } cases[] = {
        { { 0 }, 0, RANKLIST_WHOLE, "" },
        { { 0, 1, 2, 3, 8 }, 5, RANKLIST_WHOLE, "0-3,8" },
        { { 4, 5, UNKNOWN }, 3, RANKLIST_WHOLE, "4-5" },
        { { 0, 2, 4, 10, 11, 13 }, 6, 7, "0,2,4 and 3 more" },
        { { 1000, 1001 }, 2, 1, "1000-1001" },
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        char *text = ranklist_format(cases[i].ranks, cases[i].count, cases[i].limit);

        CHECK_TEXT(cases[i].want, text, cases[i].want);
        free(text);
    }
}

static void test_missing_ranks(void)
{
    struct process processes[] = { { .rank = 1 }, { .rank = 2 }, { .rank = 5 } };
    struct run run = { .world_size = 1000000, .processes = processes, .process_count = COUNT(processes) };
    char *text = ranklist_of_missing(&run, RANKLIST_WHOLE);

    CHECK_TEXT("missing", text, "0,3-4,6-999999");
    free(text);
}

static void test_shell_words(void)
{
    static const char *const cases[][2] = {
        { "./app", "./app" },     { "", "''" },   { "a b", "'a b'" }, { "$(x)", "'$(x)'" },
        { "it's", "'it'\\''s'" }, { "~", "'~'" },
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        char *word = shell_quote(cases[i][0]);

        CHECK_TEXT(cases[i][0], word, cases[i][1]);
        free(word);
    }
}

UNIT_MAIN(TEST(test_units), TEST(test_cpu_lists), TEST(test_rank_lists), TEST(test_missing_ranks),
          TEST(test_shell_words))
