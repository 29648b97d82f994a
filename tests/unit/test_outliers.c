/* What stands out in a run, and what of it survives when a page has no room for everything. */
#include "analyzer/balance/bands.h"
#include "analyzer/topology/excerpt.h"
#include "analyzer/topology/outliers.h"
#include "tests/support/synthetic.h"
#include "tests/support/unit.h"

#include <stdlib.h>

enum { MORE = OUTLIER_MORE_WORK, LESS = OUTLIER_LESS_WORK };

/* Frees the run. */
static void check_marks(const char *name, struct run *run, const uint8_t *want)
{
    struct analysis *analysis = analysis_compute(run, NULL);
    uint8_t *marks = outliers_compute(analysis);

    for (size_t i = 0; i < run->process_count; i++)
        CHECK_NEAR(name, marks[i], want[i], 0);
    free(marks);
    analysis_free(analysis);
    run_free(run);
}

static void test_work_stands_out_against_the_spread(void)
{
    static const struct {
        const char *name;
        int64_t ranks;
        double seconds, useful[5];
        uint8_t want[5];
    } cases[] = {
        { "even", 5, 10, { 9, 9, 9, 9, 9 }, { 0 } },
        { "one slow, one idle", 5, 10, { 6, 9, 6.1, 1, 5.9 }, { 0, MORE, 0, LESS, 0 } },
        { "a ramp has no outlier", 5, 10, { 1, 3, 5, 7, 9 }, { 0 } },
        { "under a tenth of the median", 5, 10, { 9, 9, 9.8, 9, 9 }, { 0 } },
        { "under a twentieth of the run", 5, 10, { 0.1, 0.1, 0.5, 0.1, 0.1 }, { 0 } },
        { "the busier of two", 2, 10, { 3, 9 }, { 0, MORE } },
        { "too short to judge", 3, 0.5, { 0.1, 0.1, 0.5 }, { 0 } },
    };

    for (size_t i = 0; i < COUNT(cases); i++) {
        struct run *run =
            synthetic_run((struct synthetic){ .ranks = cases[i].ranks, .seconds = cases[i].seconds });

        for (int64_t rank = 0; rank < cases[i].ranks; rank++)
            synthetic_set_useful(run, rank, cases[i].useful[rank]);
        check_marks(cases[i].name, run, cases[i].want);
    }
}

static void test_memory_and_activity_stand_out(void)
{
    struct run *run = synthetic_run((struct synthetic){ .ranks = 5, .useful = 0.5 });

    synthetic_set_memory(run, 0, 0, SYNTHETIC_GIB);
    synthetic_set_memory(run, 1, 0, SYNTHETIC_MIB);
    for (int64_t rank = 0; rank < 5; rank++)
        synthetic_hang(run, rank, rank == 3 ? NULL : "MPI_Barrier", 4, UNKNOWN);
    check_marks("hung", run, (uint8_t[]){ OUTLIER_MEMORY, 0, 0, OUTLIER_ACTIVITY, 0 });
}

static size_t count_true(const bool *flags, size_t count)
{
    size_t found = 0;

    for (size_t i = 0; i < count; i++)
        found += flags[i];
    return found;
}

static void test_an_excerpt_keeps_the_outliers(void)
{
    struct run *run = synthetic_run((struct synthetic){ .nodes = 50, .ranks = 200, .useful = 0.5 });

    synthetic_set_useful(run, 150, 9);
    synthetic_set_useful(run, 170, 8);
    synthetic_set_useful(run, 190, 1);
    struct analysis *analysis = analysis_compute(run, NULL);
    struct excerpt *small = excerpt_compute(analysis, 140, 300), *all = excerpt_compute(analysis, 9999, 9999);

    CHECK("processes", small->processes[150] && small->processes[170] && small->processes[190]);
    CHECK("their nodes", small->nodes[37] && small->nodes[42] && small->nodes[47]);
    CHECK_NEAR("14 rows a process", count_true(small->processes, 200), 10, 0);
    CHECK_NEAR("48 rows a node", count_true(small->nodes, 50), 6, 0);
    CHECK("room for all", count_true(all->processes, 200) == 200 && count_true(all->nodes, 50) == 50);
    excerpt_free(small);
    excerpt_free(all);
    analysis_free(analysis);
    run_free(run);
}

static void test_the_largest_peers_are_listed(void)
{
    static const int64_t sent[] = { 5, 90, 1, 70, 30, 80, 2, 60, 100, 3 }, want[] = { 8, 1, 5, 3, 7, 4 };
    struct run *run = synthetic_run((struct synthetic){ .ranks = 10 });
    struct traffic peers[EXCERPT_PEERS];

    for (size_t i = 0; i < COUNT(sent); i++)
        synthetic_send(run, 0, (int64_t)i, 1, sent[i]);
    CHECK("none", excerpt_peers(&run->processes[1], peers) == 0);
    REQUIRE(excerpt_peers(&run->processes[0], peers) == COUNT(want));
    for (size_t i = 0; i < COUNT(want); i++)
        CHECK_NEAR("order", peers[i].to_rank, want[i], 0);
    run_free(run);
}

static void test_a_band_shows_its_busiest_rank(void)
{
    struct run *run = synthetic_run((struct synthetic){ .ranks = 5, .useful = 0.5, .steps = 2 });
    int64_t percent[TIMELINE_STEPS];

    synthetic_set_timeline(run, 1, (uint32_t[]){ 900, 100 });
    synthetic_set_timeline(run, 4, (uint32_t[]){ 204, 206 });
    struct balance *balance = balance_compute(run);

    band_useful_percent(run, balance, 0, 4, percent);
    CHECK("full band", percent[0] == 90 && percent[1] == 50 && percent[2] == UNKNOWN);
    band_useful_percent(run, balance, 4, 4, percent);
    CHECK("last band", percent[0] == 20 && percent[1] == 21);
    balance_free(balance);
    run_free(run);
}

UNIT_MAIN(TEST(test_work_stands_out_against_the_spread), TEST(test_memory_and_activity_stand_out),
          TEST(test_an_excerpt_keeps_the_outliers), TEST(test_the_largest_peers_are_listed),
          TEST(test_a_band_shows_its_busiest_rank))
