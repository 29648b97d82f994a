#include "analyzer/model/spread.h"

#include "analyzer/model/score.h"
#include "base/memory.h"

#include <stdlib.h>

/* The hosts other than the master host, as places in group order. Places are dealt counts, and each group
 * then hands its counts to its hosts. */
struct places {
    int64_t *capacity, *procs;
    size_t count;
};

static void set_capacities(struct places *places, const struct groups *groups, const int64_t *capacities)
{
    size_t place = 0;

    for (size_t g = 1; g < groups->count; g++)
        for (size_t i = 0; i < groups->items[g].sizes.host_count; i++)
            places->capacity[place++] = capacities[g];
}

struct ranked {
    int64_t key[3];
    size_t index;
};

static int compare_ranked(const void *left, const void *right)
{
    return compare_amount_lists(((const struct ranked *)left)->key, ((const struct ranked *)right)->key, 3);
}

/* The caller frees the result. */
static struct ranked *roomiest_first(const struct places *places)
{
    struct ranked *order = must_calloc(places->count, sizeof *order);

    for (size_t i = 0; i < places->count; i++)
        order[i] = (struct ranked){ { -places->capacity[i], (int64_t)i }, i };
    qsort(order, places->count, sizeof *order, compare_ranked);
    return order;
}

static int64_t count_other_hosts(const struct plan *plan, const struct places *places)
{
    bool vertical = plan->scenario->parallel_policy == POLICY_VERTICAL;
    int64_t left = plan->procs - (vertical ? plan->hosts[plan->master_host].capacity : 1);
    struct ranked *order = roomiest_first(places);
    size_t used = 0;

    for (; left > 0 && used < places->count && places->capacity[order[used].index]; used++)
        left -= vertical ? places->capacity[order[used].index] : 1;
    free(order);
    return (int64_t)used;
}

/* One process for each host in use, then the rest to the earliest groups, evenly within each. */
static void deal_horizontally(struct places *places, const struct groups *groups, int64_t hosts,
                              int64_t procs)
{
    int64_t spare = procs - hosts;

    for (size_t g = 1, first = 0; g < groups->count; first += groups->items[g++].sizes.host_count) {
        int64_t capacity = places->capacity[first];
        int64_t used = capacity ? smaller(hosts, (int64_t)groups->items[g].sizes.host_count) : 0;
        int64_t more = smaller(spare, used * (capacity - 1));

        for (int64_t i = 0; i < used; i++)
            places->procs[first + (size_t)i] = 1 + more / used + (i < more % used);
        hosts -= used;
        spare -= more;
    }
}

/* Fills each place in turn, if the rest can still hold what is left. The roomiest places ahead are kept in
 * reserve; another one is taken only if the reserve's slack covers swapping it for their smallest. */
static void deal_vertically(struct places *places, int64_t hosts, int64_t procs)
{
    struct ranked *order = roomiest_first(places);
    bool *reserved = must_calloc(places->count, sizeof *reserved);
    size_t reserve_end = (size_t)hosts;
    int64_t slack = -procs;

    for (size_t i = 0; i < reserve_end; i++) {
        reserved[order[i].index] = true;
        slack += places->capacity[order[i].index];
    }
    for (size_t place = 0; procs > 0; place++) {
        if (!reserved[place]) {
            while (!reserved[order[reserve_end - 1].index])
                reserve_end--;
            size_t smallest = order[reserve_end - 1].index;
            int64_t loss = places->capacity[smallest] - places->capacity[place];

            if (loss > slack)
                continue;
            slack -= loss;
            reserved[smallest] = false;
        }
        reserved[place] = false;
        places->procs[place] = smaller(places->capacity[place], procs);
        procs -= places->procs[place];
    }
    free(reserved);
    free(order);
}

static struct ranked by_size(const struct scenario *scenario, size_t host, int64_t direction)
{
    const int64_t *size = scenario->hosts[host].size, step = 100 * MIB;

    return (struct ranked){ { direction * (size[RESOURCE_MEMORY] / step),
                              direction * (size[RESOURCE_DISK] / step), (int64_t)host },
                            host };
}

/* The largest hosts are used, and the largest of them get the most. `procs` never rises from one to the next.
 */
static void hand_to_hosts(struct plan *plan, const size_t *members, size_t count, const int64_t *procs)
{
    struct ranked *order = must_calloc(count, sizeof *order);
    size_t used = 0;

    for (size_t i = 0; i < count; i++)
        order[i] = by_size(plan->scenario, members[i], -1);
    qsort(order, count, sizeof *order, compare_ranked);
    for (; used < count && procs[used]; used++)
        order[used] = by_size(plan->scenario, order[used].index, 1);
    qsort(order, used, sizeof *order, compare_ranked);
    for (size_t i = 0; i < used; i++)
        plan->hosts[order[i].index].procs = procs[used - 1 - i];
    free(order);
}

void spread_processes(struct plan *plan)
{
    struct groups groups = groups_of_hosts(plan);
    int64_t *capacities = must_calloc(groups.count, sizeof *capacities);
    struct places places = { .count = plan->scenario->host_count - 1 };

    places.capacity = must_calloc(places.count, sizeof *places.capacity);
    places.procs = must_calloc(places.count, sizeof *places.procs);
    for (size_t g = 0; g < groups.count; g++)
        capacities[g] = plan->hosts[groups.members[groups.items[g].first]].capacity;
    set_capacities(&places, &groups, capacities);

    int64_t other_hosts = count_other_hosts(plan, &places);
    keep_best_score(&(struct task){ plan->scenario, plan->procs - 1, false }, &groups, other_hosts,
                    capacities);
    set_capacities(&places, &groups, capacities);

    plan->hosts[plan->master_host].procs = capacities[0];
    if (plan->scenario->parallel_policy == POLICY_VERTICAL)
        deal_vertically(&places, other_hosts, plan->procs - capacities[0]);
    else
        deal_horizontally(&places, &groups, other_hosts, plan->procs - capacities[0]);
    for (size_t g = 1, first = 0; g < groups.count; first += groups.items[g++].sizes.host_count)
        hand_to_hosts(plan, &groups.members[groups.items[g].first], groups.items[g].sizes.host_count,
                      &places.procs[first]);

    free(places.capacity);
    free(places.procs);
    free(capacities);
    groups_free(&groups);
}
