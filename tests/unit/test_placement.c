#include "analyzer/placement/matrix.h"
#include "analyzer/placement/placement.h"
#include "tests/support/diagnosis.h"

#include <math.h>
#include <string.h>

/* `hosts` has a digit a rank: its node, or '-' if it left no record. */
static struct run *run_on(const char *hosts)
{
    int64_t ranks = (int64_t)strlen(hosts);
    struct run *run = synthetic_run((struct synthetic){ .nodes = ranks, .ranks = ranks });

    for (int64_t rank = 0; rank < ranks; rank++)
        run->processes[rank].node = hosts[rank] == '-' ? 0 : hosts[rank] - '0';
    REQUIRE(run_index(run) == 0);
    for (int64_t rank = 0; rank < ranks; rank++)
        if (hosts[rank] == '-')
            synthetic_drop(run, rank);
    return run;
}

static void test_patterns_are_named(void)
{
    static const struct {
        const char *hosts;
        enum pattern pattern;
        int64_t plane_size;
        size_t moved, hosts_differing;
    } cases[] = {
        { "0", PATTERN_BLOCK, UNKNOWN, 0, 0 },          { "012", PATTERN_BLOCK, UNKNOWN, 0, 0 },
        { "001122", PATTERN_BLOCK, UNKNOWN, 0, 0 },     { "0001122", PATTERN_BLOCK, UNKNOWN, 0, 0 },
        { "000122", PATTERN_BLOCK, UNKNOWN, 1, 2 },     { "0101", PATTERN_CYCLIC, UNKNOWN, 2, 2 },
        { "0120202", PATTERN_CYCLIC, UNKNOWN, 5, 3 },   { "00110011", PATTERN_PLANE, 2, 4, 2 },
        { "0001110", PATTERN_PLANE, 3, 2, 2 },          { "0110", PATTERN_IRREGULAR, UNKNOWN, 2, 2 },
        { "001011", PATTERN_IRREGULAR, UNKNOWN, 2, 2 }, { "00--11", PATTERN_BLOCK, UNKNOWN, 0, 0 },
        { "01-01-", PATTERN_CYCLIC, UNKNOWN, 0, 0 },    { "0-0-", PATTERN_UNKNOWN, UNKNOWN, 0, 0 },
        { "01--", PATTERN_UNKNOWN, UNKNOWN, 0, 0 },
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        struct run *run = run_on(cases[i].hosts);
        struct placement *placement = placement_compute(run);

        CHECK(cases[i].hosts, placement->pattern == cases[i].pattern);
        CHECK(cases[i].hosts, placement->plane_size == cases[i].plane_size);
        CHECK(cases[i].hosts, placement->modelled == !strchr(cases[i].hosts, '-'));
        CHECK_NEAR(cases[i].hosts, placement->moved_count, cases[i].moved, 0);
        CHECK_NEAR(cases[i].hosts, placement->hosts_differing, cases[i].hosts_differing, 0);
        placement_free(placement);
        run_free(run);
    }
}

static void test_model_gives_the_remainder_to_the_first_hosts(void)
{
    struct run *run = run_on("01201201");
    struct placement *placement = placement_compute(run);

    for (int64_t rank = 0; rank < 8; rank++)
        CHECK_NEAR("node", placement_model_node(placement, run, rank), "00011122"[rank] - '0', 0);
    CHECK("last host", placement->hosts[2].model_first == 6 && placement->hosts[2].model_count == 2);
    placement_free(placement);
    run_free(run);
}

static void test_ring_traffic_is_replayed(void)
{
    struct run *run = run_on("0101");

    for (int64_t rank = 0; rank < 4; rank++)
        synthetic_send(run, rank, (rank + 1) % 4, 10, 80000);
    synthetic_rank(run, 1)->unlisted_sent_bytes = 7;
    struct placement *placement = placement_compute(run);

    CHECK_NEAR("total", placement->off_node.total, 320000, 0);
    CHECK_NEAR("observed", placement->off_node.observed, 320000, 0);
    CHECK_NEAR("block", placement->off_node.block, 160000, 0);
    CHECK_NEAR("cyclic", placement->off_node.cyclic, 320000, 0);
    CHECK_NEAR("unlisted", placement->off_node.unlisted, 7, 0);
    CHECK_NEAR("a host", placement->hosts[1].off_node_bytes, 160000, 0);
    placement_free(placement);
    run_free(run);
}

static void test_traffic_to_a_missing_rank_is_in_no_share(void)
{
    struct run *run = run_on("001-");

    synthetic_send(run, 0, 2, 1, 100);
    synthetic_send(run, 0, 3, 1, 50);
    struct placement *placement = placement_compute(run);

    CHECK("known", placement->off_node.total == 100 && placement->off_node.observed == 100);
    CHECK("unknown", placement->off_node.unlisted == 50 && isnan(placement->off_node.block));
    placement_free(placement);
    run_free(run);
}

static void test_unmeasured_traffic_is_unknown(void)
{
    struct run *run = run_on("01");

    run->processes[0].unlisted_sent_bytes = run->processes[1].unlisted_sent_bytes = UNKNOWN;
    struct placement *placement = placement_compute(run);

    CHECK("not zero", isnan(placement->off_node.observed) && isnan(placement->hosts[0].sent_bytes));
    CHECK("no matrix", !matrix_compute(run, 8));
    placement_free(placement);
    run_free(run);
}

static void test_matrix_sums_neighbouring_ranks(void)
{
    struct run *run = run_on("0000000");

    synthetic_send(run, 0, 6, 1, 5);
    synthetic_send(run, 2, 6, 1, 7);
    synthetic_send(run, 6, 3, 1, 1);
    struct matrix *matrix = matrix_compute(run, 3);

    REQUIRE(matrix && matrix->side == 3);
    CHECK("size", matrix->ranks_per_cell == 3 && matrix->largest == 12);
    CHECK("cells", matrix->bytes[2] == 12 && matrix->bytes[7] == 1 && matrix->bytes[0] == 0);
    matrix_free(matrix);
    run_free(run);
}

UNIT_MAIN(TEST(test_patterns_are_named), TEST(test_model_gives_the_remainder_to_the_first_hosts),
          TEST(test_ring_traffic_is_replayed), TEST(test_traffic_to_a_missing_rank_is_in_no_share),
          TEST(test_unmeasured_traffic_is_unknown), TEST(test_matrix_sums_neighbouring_ranks))
