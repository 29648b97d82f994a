/* The solver on seeded clusters. PLAN_SEEDS=1000000 makes it a long search. */
#include "report/exports/scenario.h"
#include "tests/support/brute_force.h"
#include "tests/support/unit.h"

#include <stdlib.h>

struct dice {
    unsigned short state[3];
    int64_t unit; /* of sizes. With a few bytes, scores tie and remainders matter; with more, bands do. */
};

static int64_t roll(struct dice *dice, int64_t least, int64_t most)
{
    return least + (int64_t)(erand48(dice->state) * (double)(most - least + 1));
}

static bool one_in(struct dice *dice, int64_t n)
{
    return roll(dice, 1, n) == 1;
}

static int64_t roll_size(struct dice *dice, int64_t least, int64_t most)
{
    return roll(dice, least, most) * dice->unit + (one_in(dice, 3) ? roll(dice, 0, dice->unit - 1) : 0);
}

static void roll_hosts(struct dice *dice, struct scenario *scenario, int64_t hosts, int64_t most_slots)
{
    int64_t master = roll(dice, 0, hosts - 1);

    for (int64_t i = 0; i < hosts; i++) {
        char name[32];

        snprintf(name, sizeof name, "host%d", (int)i);
        struct scenario_host *host = scenario_add_host(scenario, name);
        bool alike = i && one_in(dice, 2);
        int64_t first = i == master ? 0 : (i + 1) * most_slots;

        scenario_host_add_ranks(host, first,
                                first + (alike ? host[-1].slots : roll(dice, 1, most_slots)) - 1);
        for (int r = 0; r < RESOURCE_COUNT; r++)
            host->size[r] = alike ? host[-1].size[r] + (one_in(dice, 2) ? roll_size(dice, 0, 3) : 0)
                                  : roll_size(dice, 2, 15 * most_slots);
    }
}

static void roll_task(struct dice *dice, struct scenario *scenario, int64_t most_procs)
{
    for (int r = 0; r < RESOURCE_COUNT; r++) {
        for (int need = 0; need < NEED_COUNT; need++) {
            struct amount_range *range = &scenario->needs[need][r];

            range->min = one_in(dice, need < NEED_SHARED ? 2 : 4)
                             ? roll_size(dice, 0, need == NEED_GLOBAL ? 60 : 8)
                             : 0;
            range->max =
                one_in(dice, 3) ? UNLIMITED : range->min + (one_in(dice, 2) ? roll_size(dice, 0, 40) : 0);
        }
        scenario->surplus_policy[r] = (enum surplus_policy)roll(dice, 0, POLICY_BALANCED);
        if (dice->unit >= MIB && one_in(dice, 6))
            scenario->limit[r] = roll_size(dice, 5, 60);
    }
    scenario->parallel_policy = (enum parallel_policy)roll(dice, 0, 1);
    if (!one_in(dice, 4))
        scenario->max_procs = roll(dice, 1, most_procs);
    if (one_in(dice, 5))
        scenario->max_workers = roll(dice, 0, most_procs);
    scenario->model.host_classes = one_in(dice, 2);
    scenario->model.prefer_sequential = one_in(dice, 2);
}

static struct scenario *roll_scenario(unsigned seed, int64_t most_hosts, int64_t most_slots)
{
    static const int64_t units[] = { 1, 12, 64 * MIB, 1024 * MIB };
    struct dice dice = { { 0x330E, (unsigned short)seed, (unsigned short)(seed >> 16) },
                         units[seed % COUNT(units)] };

    roll(&dice, 0, 1); /* the first roll follows the seed too closely */
    struct scenario *scenario =
        scenario_new(dice.unit >= MIB && one_in(&dice, 2) ? PRESET_CLASSIC : PRESET_NEUTRAL);
    int64_t hosts = roll(&dice, 1, most_hosts);

    roll_hosts(&dice, scenario, hosts, most_slots);
    roll_task(&dice, scenario, hosts * most_slots / 2 + 1);
    return scenario;
}

static void check_seed(bool passed, unsigned seed, const struct scenario *scenario)
{
    char row[32];

    snprintf(row, sizeof row, "seed %u", seed);
    CHECK(row, passed);
    if (!passed)
        yaml_scenario(stderr, scenario);
}

static bool agrees(const struct plan *plan, const struct brute_plan *want)
{
    bool same = plan->mode == want->mode && plan->procs == want->procs && plan->class_count == want->classes;

    for (size_t i = 0; i < plan->scenario->host_count; i++)
        same &= plan->hosts[i].procs == want->host_procs[i];
    for (int r = 0; r < RESOURCE_COUNT; r++)
        same &= plan->grant[r].master == want->master[r] && plan->grant[r].worker == want->worker[r]
                && plan->grant[r].shared == want->shared[r];
    return same
           && (want->mode != PLAN_REFUSED
               || (plan->missing_resource == want->missing_resource
                   && plan->missing_bytes == want->missing_bytes));
}

static void test_solver_agrees_with_brute_force(void)
{
    const char *setting = getenv("PLAN_SEEDS");
    unsigned seeds = setting ? (unsigned)strtoul(setting, NULL, 10) : 10000, modes[PLAN_REFUSED + 1] = { 0 },
             choices = 0;

    for (unsigned seed = 0; seed < seeds; seed++) {
        struct scenario *scenario = seed % 3 == 0 ? roll_scenario(seed, BRUTE_MAX_HOSTS, 3)
                                                  : roll_scenario(seed, 4, seed % 3 == 1 ? 4 : 8);
        struct plan *plan = plan_compute(scenario);
        struct brute_plan want = brute_force(scenario);

        check_seed(agrees(plan, &want), seed, scenario);
        modes[want.mode]++;
        choices += want.placements > 1;
        plan_free(plan);
        scenario_free(scenario);
    }
    CHECK("many seeds leave the score a choice", choices > seeds / 5);
    CHECK("every mode comes up", modes[PLAN_SEQUENTIAL] > seeds / 50 && modes[PLAN_REFUSED] > seeds / 50);
}

/* The global part is rounded in a way that may cost 2 bytes a worker. */
static bool host_holds_its_grants(const struct plan *plan, size_t i, enum resource r)
{
    const struct scenario *scenario = plan->scenario;
    const struct plan_grant *grant = &plan->grant[r];
    bool sequential = plan->mode == PLAN_SEQUENTIAL;
    int64_t procs = plan->hosts[i].procs, masters = scenario->hosts[i].ranks[0].first == 0;
    int64_t workers = sequential ? procs : procs - masters;
    int64_t load = masters * (grant->master + brute_overhead(scenario, r, true, sequential))
                   + workers * (grant->worker + brute_overhead(scenario, r, false, sequential))
                   + procs * grant->shared;

    return procs >= masters && procs <= scenario->hosts[i].slots && load == plan->hosts[i].committed[r]
           && load <= brute_available(scenario, r, scenario->hosts[i].size[r]) + 2 * workers;
}

static bool is_sound(const struct plan *plan)
{
    const struct scenario *scenario = plan->scenario;
    int64_t procs = 0, workers = plan->procs > 1 ? plan->procs - 1 : 1;
    bool sound = plan->procs <= scenario->max_procs && plan->procs - 1 <= scenario->max_workers;

    for (enum resource r = 0; r < RESOURCE_COUNT; r++) {
        const struct amount_range master = scenario->needs[NEED_MASTER][r],
                                  shared = scenario->needs[NEED_SHARED][r];

        for (size_t i = 0; i < scenario->host_count; i++)
            sound &= host_holds_its_grants(plan, i, r);
        sound &= plan->grant[r].master >= master.min && plan->grant[r].master <= master.max
                 && plan->grant[r].shared >= shared.min && plan->grant[r].shared <= shared.max
                 && plan->grant[r].worker >= scenario->needs[NEED_WORKER][r].min
                                                 + scenario->needs[NEED_GLOBAL][r].min / workers;
    }
    for (size_t i = 0; i < scenario->host_count; i++)
        procs += plan->hosts[i].procs;
    return sound && procs == plan->procs;
}

static void test_no_host_is_over_committed(void)
{
    for (unsigned seed = 0; seed < 3000; seed++) {
        struct scenario *scenario = roll_scenario(seed, 60, 32);
        struct plan *plan = plan_compute(scenario);

        if (plan->mode != PLAN_REFUSED)
            check_seed(is_sound(plan), seed, scenario);
        plan_free(plan);
        scenario_free(scenario);
    }
}

static struct scenario *read_back(const struct scenario *scenario)
{
    char *text = NULL;
    size_t length = 0;
    FILE *out = open_memstream(&text, &length);
    struct error err;

    REQUIRE(out);
    yaml_scenario(out, scenario);
    fclose(out);
    struct scenario *copy = scenario_parse(text, length, "written.yaml", SCENARIO_WITH_HOSTS, &err);
    free(text);
    return copy;
}

static void test_written_scenario_gives_the_same_plan(void)
{
    for (unsigned seed = 0; seed < 200; seed++) {
        struct scenario *scenario = roll_scenario(seed, 4, 4), *copy = read_back(scenario);
        struct brute_plan want = brute_force(scenario);
        struct plan *plan = copy ? plan_compute(copy) : NULL;

        check_seed(plan && agrees(plan, &want), seed, scenario);
        plan_free(plan);
        scenario_free(copy);
        scenario_free(scenario);
    }
}

UNIT_MAIN(TEST(test_solver_agrees_with_brute_force), TEST(test_no_host_is_over_committed),
          TEST(test_written_scenario_gives_the_same_plan))
