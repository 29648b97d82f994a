#include "analyzer/model/groups.h"

#include "analyzer/model/amount.h"
#include "base/memory.h"

#include <math.h>
#include <stdlib.h>

enum { KEY_NOT_MASTER, KEY_SLOTS, KEY_MEMORY_BAND, KEY_DISK_BAND, KEY_FIRST_SPLIT, KEY_SECOND_SPLIT, KEYS };
enum { BAND_AMPLE = -1 };

struct keyed_host {
    int64_t key[KEYS];
    size_t host;
};

static int64_t band(const struct scenario *scenario, const struct scenario_host *host, enum resource resource)
{
    static const struct amount_range ladders[] = { [RESOURCE_MEMORY] = { MIB / 2, INT64_C(512) << 30 },
                                                   [RESOURCE_DISK] = { INT64_C(1) << 30, INT64_C(10)
                                                                                             << 40 } };
    int64_t shared = scenario->needs[NEED_SHARED][resource].min;
    wide_amount ample = scenario->needs[NEED_MASTER][resource].min + shared
                        + (wide_amount)host->slots * (scenario->needs[NEED_WORKER][resource].min + shared)
                        + scenario->needs[NEED_GLOBAL][resource].min / host->slots;
    int64_t top = smaller(host->size[resource], ladders[resource].max), steps = 0;

    if (host->size[resource] >= ample)
        return BAND_AMPLE;
    for (int64_t step = ladders[resource].min; step <= top; step = (int64_t)(M_SQRT2 * (double)step))
        steps++;
    return steps;
}

static struct keyed_host *class_keys(const struct plan *plan)
{
    const struct scenario *scenario = plan->scenario;
    struct keyed_host *hosts = must_calloc(scenario->host_count, sizeof *hosts);

    for (size_t i = 0; i < scenario->host_count; i++) {
        const struct scenario_host *host = &scenario->hosts[i];

        hosts[i] = (struct keyed_host){ { [KEY_NOT_MASTER] = i != plan->master_host,
                                          [KEY_SLOTS] = host->slots,
                                          [KEY_MEMORY_BAND] = band(scenario, host, RESOURCE_MEMORY),
                                          [KEY_DISK_BAND] = band(scenario, host, RESOURCE_DISK) },
                                        i };
    }
    return hosts;
}

static int compare_keys(const void *left, const void *right)
{
    return compare_amount_lists(((const struct keyed_host *)left)->key,
                                ((const struct keyed_host *)right)->key, KEYS);
}

static int compare_groups(const void *left, const void *right)
{
    const struct plan_class *a = &((const struct group *)left)->sizes,
                            *b = &((const struct group *)right)->sizes;

    if (a->slots != b->slots)
        return compare_amounts(a->slots, b->slots);
    return compare_amount_lists(a->smallest, b->smallest, RESOURCE_COUNT);
}

static void add_member(struct plan_class *sizes, const struct scenario_host *host)
{
    for (int r = 0; r < RESOURCE_COUNT; r++) {
        sizes->smallest[r] = sizes->host_count ? smaller(sizes->smallest[r], host->size[r]) : host->size[r];
        sizes->largest[r] = larger(sizes->largest[r], host->size[r]);
    }
    sizes->slots = host->slots;
    sizes->host_count++;
}

/* Joins the hosts whose keys are equal, and frees `hosts`. */
static struct groups partition(const struct scenario *scenario, struct keyed_host *hosts)
{
    struct groups groups = { .items = must_calloc(scenario->host_count, sizeof *groups.items),
                             .members = must_calloc(scenario->host_count, sizeof *groups.members) };

    qsort(hosts, scenario->host_count, sizeof *hosts, compare_keys);
    for (size_t i = 0; i < scenario->host_count; i++) {
        if (i == 0 || compare_keys(&hosts[i - 1], &hosts[i]) != 0)
            groups.items[groups.count++].first = i;
        add_member(&groups.items[groups.count - 1].sizes, &scenario->hosts[hosts[i].host]);
        groups.members[i] = hosts[i].host;
    }
    qsort(groups.items + 1, groups.count - 1, sizeof *groups.items, compare_groups);
    free(hosts);
    return groups;
}

struct groups classes_of_hosts(const struct plan *plan)
{
    return partition(plan->scenario, class_keys(plan));
}

struct groups groups_of_hosts(const struct plan *plan)
{
    const struct scenario *scenario = plan->scenario;
    struct keyed_host *hosts = class_keys(plan);

    for (size_t i = 0; i < scenario->host_count; i++) {
        if (scenario->model.host_classes) {
            hosts[i].key[KEY_FIRST_SPLIT] = plan->hosts[i].capacity;
        } else {
            hosts[i].key[KEY_FIRST_SPLIT] = scenario->hosts[i].size[RESOURCE_MEMORY];
            hosts[i].key[KEY_SECOND_SPLIT] = scenario->hosts[i].size[RESOURCE_DISK];
        }
    }
    return partition(scenario, hosts);
}

void groups_free(struct groups *groups)
{
    free(groups->items);
    free(groups->members);
}
