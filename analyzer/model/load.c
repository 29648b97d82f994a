#include "analyzer/model/load.h"

#include <math.h>

int64_t host_limit(const struct scenario *scenario, enum resource resource)
{
    int64_t limit = scenario->limit[resource];
    return limit == UNLIMITED ? limit : limit / MIB * MIB;
}

int64_t host_available(const struct scenario *scenario, enum resource resource, int64_t physical)
{
    int64_t size = smaller(physical, host_limit(scenario, resource));
    return resource == RESOURCE_DISK ? size : (int64_t)ceil(scenario->model.logical_ratio * (double)size);
}

enum bound host_shortage(const struct scenario *scenario, enum resource resource, int64_t physical)
{
    if (host_limit(scenario, resource) < physical)
        return resource == RESOURCE_MEMORY ? BOUND_MEMORY_LIMIT : BOUND_DISK_LIMIT;
    return resource == RESOURCE_MEMORY ? BOUND_MEMORY : BOUND_DISK;
}

struct shares minimum_shares(const struct task *task, enum resource resource)
{
    const struct amount_range(*needs)[RESOURCE_COUNT] = task->scenario->needs;

    return (struct shares){ .master = needs[NEED_MASTER][resource].min,
                            .worker = needs[NEED_WORKER][resource].min,
                            .global = needs[NEED_GLOBAL][resource].min / task->workers,
                            .shared = needs[NEED_SHARED][resource].min };
}

static int64_t overhead(const struct task *task, enum resource resource, enum need startup, int64_t reserve)
{
    int64_t used = task->scenario->needs[startup][resource].min;

    if (resource == RESOURCE_DISK)
        return used;
    return used + reserve + (task->sequential ? 0 : task->scenario->model.message_buffers);
}

static int64_t shared_copies(const struct task *task, struct crew crew)
{
    return task->sequential ? 1 : crew.masters + crew.workers;
}

wide_amount crew_load(const struct task *task, enum resource resource, struct crew crew, struct shares shares)
{
    const struct model_constants *model = &task->scenario->model;
    int64_t master = shares.master + overhead(task, resource, NEED_MASTER_STARTUP, model->master_reserve);
    int64_t worker = shares.worker + shares.global;

    if (!task->sequential)
        worker += overhead(task, resource, NEED_WORKER_STARTUP, model->worker_reserve);
    return (wide_amount)crew.masters * master + (wide_amount)crew.workers * worker
           + (wide_amount)shared_copies(task, crew) * shares.shared;
}

int64_t host_capacity(const struct task *task, enum resource resource, int64_t available, int64_t masters)
{
    struct shares minimum = minimum_shares(task, resource);
    int64_t room = available - (int64_t)crew_load(task, resource, (struct crew){ masters, 0 }, minimum);
    int64_t worker = (int64_t)crew_load(task, resource, (struct crew){ 0, 1 }, minimum);

    if (room < 0)
        return 0;
    return worker ? masters + room / worker : UNLIMITED;
}

/* How far a need may rise above its minimum. No host can give more than it has. */
static int64_t need_span(struct amount_range need, int64_t available)
{
    return (need.max == UNLIMITED ? larger(available, need.min) : need.max) - need.min;
}

struct shares share_surplus(const struct task *task, enum resource resource, int64_t available,
                            struct crew crew)
{
    enum { ITEMS = NEED_GLOBAL + 1 };
    static const int favourites[] = { [POLICY_WORKER_FIRST] = NEED_WORKER,
                                      [POLICY_MASTER_FIRST] = NEED_MASTER,
                                      [POLICY_GLOBAL_FIRST] = NEED_GLOBAL,
                                      [POLICY_BALANCED] = -1 };
    const int64_t count[ITEMS] = { [NEED_WORKER] = crew.workers,
                                   [NEED_MASTER] = crew.masters,
                                   [NEED_SHARED] = shared_copies(task, crew),
                                   [NEED_GLOBAL] = crew.workers };
    struct amount_range global = task->scenario->needs[NEED_GLOBAL][resource];
    struct shares low = minimum_shares(task, resource);
    int64_t span[ITEMS], rise[ITEMS], whole_global_span = need_span(global, available);
    wide_amount room = 0;

    for (int i = 0; i < ITEMS; i++) {
        span[i] = i == NEED_GLOBAL ? (global.min + whole_global_span) / task->workers - low.global
                                   : need_span(task->scenario->needs[i][resource], available);
        room += (wide_amount)count[i] * span[i];
    }
    int64_t surplus = available - (int64_t)crew_load(task, resource, crew, low);
    if (surplus > room)
        surplus = (int64_t)room;

    int favourite = favourites[task->scenario->surplus_policy[resource]];
    bool favoured = favourite >= 0 && count[favourite];
    int64_t favour = favoured ? smaller(surplus / count[favourite], span[favourite]) : 0;
    if (favoured) {
        surplus -= count[favourite] * favour;
        room -= (wide_amount)count[favourite] * span[favourite];
    }

    double fraction = room == 0 ? 0 : surplus >= room ? 1 : (double)surplus / (double)room;
    for (int i = 0; i < NEED_GLOBAL; i++)
        rise[i] = (int64_t)(fraction * (double)span[i]);
    rise[NEED_GLOBAL] =
        (global.min + (int64_t)(fraction * (double)whole_global_span)) / task->workers - low.global;
    if (favoured)
        rise[favourite] = favour;
    return (struct shares){ .master = low.master + rise[NEED_MASTER],
                            .worker = low.worker + rise[NEED_WORKER],
                            .global = low.global + rise[NEED_GLOBAL],
                            .shared = low.shared + rise[NEED_SHARED] };
}
