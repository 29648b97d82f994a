#include "analyzer/resources/replay.h"

#include "analyzer/model/amount.h"
#include "base/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char *obstacle(const struct resources *resources, const struct run *run)
{
    if (resources->total.grant.memory_bytes == UNKNOWN)
        return "the nodes' memory is not known";
    if (resources->ranks_missing || !run_rank(run, 0))
        return "some ranks left no record";
    for (size_t i = 0; i < run->process_count; i++)
        if (run->processes[i].rank != (int64_t)i)
            return "the processes' ranks are not known";
    if (resources->measured_needs && resources->total.used_memory_bytes == UNKNOWN)
        return "the ranks' peak memory is not known";
    return run->node_count > SCENARIO_MAX_HOSTS ? "the run has more hosts than a scenario may" : NULL;
}

static struct amount_range at_least(int64_t bytes)
{
    return (struct amount_range){ smaller(bytes, SCENARIO_MAX_SIZE), UNLIMITED };
}

/* Bytes written may have been overwritten or removed, so they set no minimum for the disk. */
static struct scenario *measured_task(const struct resources *resources)
{
    struct scenario *scenario = scenario_new(PRESET_NEUTRAL);

    scenario->needs[NEED_MASTER][RESOURCE_MEMORY] = at_least(resources->master_peak_bytes);
    scenario->needs[NEED_MASTER][RESOURCE_DISK] = at_least(0);
    if (resources->total.worker_peak_bytes != UNKNOWN) {
        scenario->needs[NEED_WORKER][RESOURCE_MEMORY] = at_least(resources->total.worker_peak_bytes);
        scenario->needs[NEED_WORKER][RESOURCE_DISK] = at_least(0);
    }
    scenario->surplus_policy[RESOURCE_MEMORY] = scenario->surplus_policy[RESOURCE_DISK] = POLICY_BALANCED;
    return scenario;
}

static struct scenario *required_task(const struct scenario *requirements)
{
    struct scenario *scenario = must_calloc(1, sizeof *scenario);

    *scenario = *requirements;
    scenario->name = must_format("%s", requirements->name);
    scenario->hosts = NULL;
    scenario->host_count = 0;
    return scenario;
}

static void name_after_program(struct scenario *scenario, const struct run *run)
{
    const char *program = run->processes[0].program;

    if (!program || !*program || strcmp(scenario->name, "scenario") != 0)
        return;
    free(scenario->name);
    scenario->name = must_format("%.60s", program);
}

static void add_host(struct scenario *scenario, const struct resources *resources, const struct run *run,
                     size_t index)
{
    const struct node *node = &run->nodes[index];
    const struct node_resources *measured = &resources->nodes[index];
    struct scenario_host *host = scenario_add_host(scenario, node->host);
    wide_amount disk = larger(0, measured->disk_free_bytes);

    for (size_t i = 0; i < node->process_count; i++)
        scenario_host_add_ranks(host, run->processes[node->processes[i]].rank,
                                run->processes[node->processes[i]].rank);
    if (resources->disk_shared)
        disk = (wide_amount)larger(0, resources->total.disk_free_bytes) * measured->ranks
               / resources->total.ranks;
    host->size[RESOURCE_MEMORY] = smaller(measured->grant.memory_bytes, SCENARIO_MAX_SIZE);
    host->size[RESOURCE_DISK] = smaller((int64_t)disk, SCENARIO_MAX_SIZE);
    host->cores =
        isnan(measured->grant.cores) ? host->slots : (int64_t)fmin(ceil(measured->grant.cores), INT32_MAX);
}

/* Containers on different machines may report the same host name. */
static void number_namesakes(struct scenario *scenario)
{
    size_t *order = scenario_hosts_by_name(scenario);

    for (size_t first = 0, i = 1; i < scenario->host_count; i++) {
        const char *name = scenario->hosts[order[first]].name;
        struct scenario_host *host = &scenario->hosts[order[i]];

        if (strcmp(host->name, name) != 0) {
            first = i;
            continue;
        }
        free(host->name);
        host->name = must_format("%s#%zu", name, i - first + 1);
    }
    free(order);
}

static void copy_model_figures(struct resources *resources)
{
    struct node_resources *total = &resources->total;

    total->model_procs = resources->plan->procs;
    total->model_memory_bytes = total->model_disk_bytes = 0;
    for (size_t i = 0; i < resources->node_count; i++) {
        const struct plan_host *host = &resources->plan->hosts[i];
        struct node_resources *node = &resources->nodes[i];

        node->model_procs = host->procs;
        node->model_memory_bytes = host->committed[RESOURCE_MEMORY];
        node->model_disk_bytes = node->disk_free_bytes == UNKNOWN ? UNKNOWN : host->committed[RESOURCE_DISK];
        total->model_memory_bytes = add_amounts(total->model_memory_bytes, node->model_memory_bytes);
        total->model_disk_bytes = add_amounts(total->model_disk_bytes, node->model_disk_bytes);
    }
}

/* A peak is physical and covers the whole process, so it is held against all that the model sets aside. */
static void list_over_grant(struct resources *resources, const struct run *run)
{
    const struct plan_grant *grant = &resources->plan->grant[RESOURCE_MEMORY];

    if (resources->plan->mode == PLAN_REFUSED || resources->total.used_memory_bytes == UNKNOWN)
        return;
    resources->over_grant = must_calloc(run->process_count, sizeof *resources->over_grant);
    for (size_t i = 0; i < run->process_count; i++) {
        const struct process *p = &run->processes[i];
        double logical = resources->scenario->model.logical_ratio * (double)process_peak_bytes(p);

        if (logical > (double)(p->rank == 0 ? grant->master_load : grant->worker_load))
            resources->over_grant[resources->over_grant_count++] = p->rank;
    }
}

static bool needs_disk(const struct scenario *scenario)
{
    for (int need = 0; need < NEED_COUNT; need++)
        if (scenario->needs[need][RESOURCE_DISK].min)
            return true;
    return false;
}

void replay_model(struct resources *resources, const struct run *run, const struct scenario *requirements)
{
    resources->measured_needs = !requirements;
    resources->no_model = obstacle(resources, run);
    if (!resources->no_model && requirements && needs_disk(requirements)
        && resources->total.disk_free_bytes == UNKNOWN)
        resources->no_model = "the task needs disk, and the free space is not known";
    if (resources->no_model)
        return;

    resources->scenario = requirements ? required_task(requirements) : measured_task(resources);
    name_after_program(resources->scenario, run);
    for (size_t i = 0; i < run->node_count; i++)
        add_host(resources->scenario, resources, run, i);
    number_namesakes(resources->scenario);
    resources->plan = plan_compute(resources->scenario);
    copy_model_figures(resources);
    list_over_grant(resources, run);
}
