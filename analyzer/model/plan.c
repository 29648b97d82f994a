#include "analyzer/model/plan.h"

#include "analyzer/model/groups.h"
#include "analyzer/model/load.h"
#include "analyzer/model/spread.h"
#include "base/memory.h"

#include <math.h>
#include <stdlib.h>

const char *const plan_mode_names[] = { "parallel", "sequential", "refused", NULL };
const char *const bound_names[] = { "slots",
                                    "memory",
                                    "disk",
                                    "limits.memory",
                                    "limits.disk",
                                    "limits.procs",
                                    "task.max_workers",
                                    "model.prefer_sequential",
                                    NULL };

static void describe_cluster(struct plan *plan)
{
    const struct scenario *scenario = plan->scenario;
    wide_amount size[RESOURCE_COUNT] = { 0 };

    for (size_t i = 0; i < scenario->host_count; i++) {
        const struct scenario_host *host = &scenario->hosts[i];

        for (enum resource r = 0; r < RESOURCE_COUNT; r++) {
            plan->hosts[i].available[r] = host_available(scenario, r, host->size[r]);
            size[r] += host->size[r];
        }
        plan->hosts[i].logical_memory =
            (int64_t)ceil(scenario->model.logical_ratio * (double)host->size[RESOURCE_MEMORY]);
        plan->slots += host->slots;
        plan->cores += host->cores;
        if (host->ranks[0].first == 0)
            plan->master_host = i;
    }
    for (enum resource r = 0; r < RESOURCE_COUNT; r++) {
        plan->size[r] = (double)size[r];
        plan->limit[r] = host_limit(scenario, r);
    }
    plan->logical_memory = ceil(scenario->model.logical_ratio * plan->size[RESOURCE_MEMORY]);
}

static void list_classes(struct plan *plan)
{
    struct groups classes = classes_of_hosts(plan);

    plan->class_count = classes.count;
    plan->classes = must_calloc(classes.count, sizeof *plan->classes);
    for (size_t i = 0; i < classes.count; i++)
        plan->classes[i] = classes.items[i].sizes;
    groups_free(&classes);
}

static int64_t set_capacity(struct plan *plan, size_t index, int64_t workers)
{
    const struct scenario_host *host = &plan->scenario->hosts[index];
    const struct task task = { plan->scenario, workers, false };
    struct plan_host *planned = &plan->hosts[index];

    planned->capacity = host->slots;
    planned->bound = BOUND_SLOTS;
    for (enum resource r = 0; r < RESOURCE_COUNT; r++) {
        int64_t capacity = host_capacity(&task, r, planned->available[r], index == plan->master_host);

        if (capacity < planned->capacity) {
            planned->capacity = capacity;
            planned->bound = host_shortage(plan->scenario, r, host->size[r]);
        }
    }
    return planned->capacity;
}

static int64_t set_capacities(struct plan *plan, int64_t workers)
{
    int64_t sum = 0;

    for (size_t i = 0; i < plan->scenario->host_count; i++)
        sum += set_capacity(plan, i, workers);
    return sum;
}

/* Below 2 if nothing runs in parallel. Fewer workers each carry more of the global need, so capacities only
 * fall with the count, and no count between their sum and the count that gave it can be placed. */
static int64_t most_parallel_procs(struct plan *plan)
{
    const struct scenario *scenario = plan->scenario;
    int64_t procs = smaller(smaller(plan->slots, scenario->max_procs) - 1, scenario->max_workers) + 1;
    size_t *usable = must_calloc(scenario->host_count, sizeof *usable), usable_count = scenario->host_count;

    for (size_t i = 0; i < usable_count; i++)
        usable[i] = i;
    while (procs >= 2) {
        int64_t sum = 0;
        size_t kept = 0;

        for (size_t i = 0; i < usable_count; i++) {
            int64_t capacity = set_capacity(plan, usable[i], procs - 1);

            sum += capacity;
            if (capacity)
                usable[kept++] = usable[i];
        }
        usable_count = kept;
        if (!plan->hosts[plan->master_host].capacity)
            sum = 0;
        if (sum >= procs)
            break;
        procs = sum;
    }
    free(usable);
    return procs;
}

/* Refuses the plan, and returns true, unless the master host can run the task alone. */
static bool refuse_if_too_small(struct plan *plan)
{
    const struct task task = { plan->scenario, 1, true };
    const struct model_constants *model = &plan->scenario->model;

    for (enum resource r = 0; r < RESOURCE_COUNT; r++) {
        wide_amount load = crew_load(&task, r, (struct crew){ 1, 1 }, minimum_shares(&task, r));
        double deficit = (double)(load - plan->hosts[plan->master_host].available[r]);

        if (deficit <= 0)
            continue;
        plan->missing_resource = r;
        plan->missing_bytes = r == RESOURCE_DISK ? floor(model->disk_margin * deficit)
                                                 : ceil(model->memory_margin * deficit / model->logical_ratio)
                                                       + (double)model->memory_margin_extra;
        return true;
    }
    return false;
}

/* Names what holds back the most hosts when one more process is tried. */
static void blame_hosts(struct plan *plan)
{
    size_t hosts[BOUND_COUNT] = { 0 };

    set_capacities(plan, plan->procs);
    for (size_t i = 0; i < plan->scenario->host_count; i++)
        hosts[plan->hosts[i].bound]++;
    plan->bound = BOUND_MEMORY;
    for (enum bound bound = BOUND_DISK; bound <= BOUND_DISK_LIMIT; bound++)
        if (hosts[bound] > hosts[plan->bound])
            plan->bound = bound;
    if (!plan->hosts[plan->master_host].capacity)
        plan->bound = plan->hosts[plan->master_host].bound;
    plan->bound_hosts = hosts[plan->bound];
}

static void name_bound(struct plan *plan, int64_t parallel_procs)
{
    const struct scenario *scenario = plan->scenario;

    if (plan->mode == PLAN_REFUSED) {
        enum resource r = plan->missing_resource;
        plan->bound = host_shortage(scenario, r, scenario->hosts[plan->master_host].size[r]);
        plan->bound_hosts = 1;
    } else if (plan->procs < parallel_procs) {
        plan->bound = BOUND_PREFER_SEQUENTIAL;
    } else if (plan->procs == plan->slots) {
        plan->bound = BOUND_SLOTS;
        plan->bound_hosts = scenario->host_count;
    } else if (plan->procs == scenario->max_procs) {
        plan->bound = BOUND_PROCS_LIMIT;
    } else if (plan->procs - 1 == scenario->max_workers) {
        plan->bound = BOUND_MAX_WORKERS;
    } else {
        blame_hosts(plan);
    }
}

static void choose_mode(struct plan *plan)
{
    int64_t procs = most_parallel_procs(plan);

    plan->mode = PLAN_PARALLEL;
    plan->procs = procs;
    if (procs < 2 || (procs == 2 && plan->scenario->model.prefer_sequential)) {
        if (!refuse_if_too_small(plan)) {
            plan->mode = PLAN_SEQUENTIAL;
            plan->procs = 1;
        } else if (procs < 2) {
            plan->mode = PLAN_REFUSED;
            plan->procs = 0;
        }
    }
    name_bound(plan, procs);
}

static void place(struct plan *plan)
{
    int64_t capacity = set_capacities(plan, larger(plan->procs - 1, 1));

    if (plan->mode != PLAN_PARALLEL)
        plan->hosts[plan->master_host].procs = plan->procs;
    else if (capacity > plan->procs)
        spread_processes(plan);
    else
        for (size_t i = 0; i < plan->scenario->host_count; i++)
            plan->hosts[i].procs = plan->hosts[i].capacity;
}

static struct crew crew_on(const struct plan *plan, size_t host)
{
    int64_t masters = host == plan->master_host, procs = plan->hosts[host].procs;
    return (struct crew){ masters, plan->mode == PLAN_SEQUENTIAL ? 1 : procs - masters };
}

static void grant_resource(struct plan *plan, enum resource r)
{
    const struct scenario *scenario = plan->scenario;
    const struct task task = { scenario, larger(plan->procs - 1, 1), plan->mode == PLAN_SEQUENTIAL };
    struct shares least = { 0, UNLIMITED, UNLIMITED, UNLIMITED };
    struct plan_grant *grant = &plan->grant[r];
    int64_t tightest = UNLIMITED;

    for (size_t i = 0; i < scenario->host_count; i++) {
        if (!plan->hosts[i].procs)
            continue;
        struct crew crew = crew_on(plan, i);
        struct shares got = share_surplus(&task, r, plan->hosts[i].available[r], crew);

        least.shared = smaller(least.shared, got.shared);
        if (crew.masters)
            least.master = got.master;
        if (!crew.workers)
            continue;
        least.worker = smaller(least.worker, got.worker);
        least.global = smaller(least.global, got.global);
        if (got.worker + got.global < tightest) {
            tightest = got.worker + got.global;
            grant->tightest_host = i;
        }
    }
    grant->master = least.master;
    grant->worker = least.worker + least.global;
    grant->shared = least.shared;
    grant->master_overhead = (int64_t)crew_load(&task, r, (struct crew){ 1, 0 }, (struct shares){ 0 });
    grant->worker_overhead = (int64_t)crew_load(&task, r, (struct crew){ 0, 1 }, (struct shares){ 0 });
    grant->master_load = (int64_t)crew_load(&task, r, (struct crew){ 1, task.sequential }, least);
    grant->worker_load = (int64_t)crew_load(&task, r, (struct crew){ 0, 1 }, least);
    grant->worker_at_max = least.worker >= scenario->needs[NEED_WORKER][r].max
                           && least.global >= scenario->needs[NEED_GLOBAL][r].max / task.workers;
    for (size_t i = 0; i < scenario->host_count; i++)
        if (plan->hosts[i].procs)
            plan->hosts[i].committed[r] = (int64_t)crew_load(&task, r, crew_on(plan, i), least);
}

static void list_involved_ranks(struct plan *plan)
{
    const struct scenario *scenario = plan->scenario;
    size_t count = 0;

    for (size_t i = 0; i < scenario->host_count; i++)
        count += scenario->hosts[i].span_count;
    struct rank_span *spans = plan->involved = must_calloc(count, sizeof *spans);

    count = 0;
    for (size_t i = 0; i < scenario->host_count; i++) {
        const struct rank_span *span = scenario->hosts[i].ranks;

        plan->hosts_used += plan->hosts[i].procs > 0;
        for (int64_t left = plan->hosts[i].procs; left > 0; left -= span->last - span->first + 1, span++)
            spans[count++] = (struct rank_span){ span->first, smaller(span->last, span->first + left - 1) };
    }
    qsort(spans, count, sizeof *spans, rank_span_compare);
    for (size_t i = 0; i < count; i++) {
        if (i && spans[plan->involved_count - 1].last + 1 == spans[i].first)
            spans[plan->involved_count - 1].last = spans[i].last;
        else
            spans[plan->involved_count++] = spans[i];
    }
}

struct plan *plan_compute(const struct scenario *scenario)
{
    struct plan *plan = must_calloc(1, sizeof *plan);

    plan->scenario = scenario;
    plan->hosts = must_calloc(scenario->host_count, sizeof *plan->hosts);
    describe_cluster(plan);
    list_classes(plan);
    choose_mode(plan);
    place(plan);
    for (enum resource r = 0; r < RESOURCE_COUNT && plan->mode != PLAN_REFUSED; r++)
        grant_resource(plan, r);
    list_involved_ranks(plan);
    return plan;
}

void plan_free(struct plan *plan)
{
    if (!plan)
        return;
    free(plan->hosts);
    free(plan->involved);
    free(plan->classes);
    free(plan);
}
