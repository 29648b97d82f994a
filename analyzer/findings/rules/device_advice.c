#include "analyzer/findings/rules/device_advice.h"

#include "analyzer/ranklist.h"
#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

void common_list_add(struct common_list *common, struct words *own)
{
    common->differs |= !own->count;
    for (size_t i = 0; i < own->count; i++) {
        if (i == common->entries.count)
            words_add(&common->entries, "%s", own->items[i]);
        common->differs |= strcmp(common->entries.items[i], own->items[i]) != 0;
    }
    words_free(own);
}

bool common_list_holds(const struct rule_context *context, const struct common_list *common)
{
    return !common->differs && context->placement->modelled && context->run->source == SOURCE_COLLECTOR;
}

size_t take_least_loaded(device_set devices, size_t load[RUN_MAX_DEVICES])
{
    size_t least = set_first(devices);

    EACH_DEVICE (i, devices)
        least = load[i] < load[least] ? i : least;
    load[least]++;
    return least;
}

void culprits_add(struct culprits *culprits, const struct run *run, size_t process)
{
    culprits->nodes +=
        !culprits->count
        || run->processes[culprits->processes[culprits->count - 1]].node != run->processes[process].node;
    culprits->processes = must_grow(culprits->processes, culprits->count, sizeof *culprits->processes);
    culprits->processes[culprits->count++] = process;
}

static int by_index(const void *left, const void *right)
{
    const size_t a = *(const size_t *)left, b = *(const size_t *)right;

    return (a > b) - (a < b);
}

const char *culprits_phrase(struct rule_context *context, struct culprits *culprits)
{
    qsort(culprits->processes, culprits->count, sizeof *culprits->processes, by_index);
    return ranks_phrase(
        context, culprits->count,
        ranklist_of_processes(context->run, culprits->processes, culprits->count, RANKLIST_SHORT));
}

bool near_cpu_lists(const struct rule_context *context, size_t least_cores, struct words *cpus)
{
    const struct run *run = context->run;
    struct cpulists *lists = cpulists_new();
    struct common_list common = { 0 };
    bool matters = false;

    for (const struct node *node = run->nodes; !common.differs && node < run->nodes + run->node_count;
         node++) {
        const struct node_gpus gpus = node_gpus_of(run, node);
        const struct nearness near = nearness_of_gpus(run, node, lists);
        device_set *works_on = gpus_worked_on(run, &gpus);
        struct words own = { 0 };

        for (size_t i = 0; i < node->process_count; i++)
            matters |= works_on[i] && context->binding->nodes[node - run->nodes].room.numa > 1;
        if (node->gpu_count)
            bind_near(run, node, &near, works_on, context->binding->widths, least_cores, &own);
        common_list_add(&common, &own);
        free(works_on);
    }
    matters &= common_list_holds(context, &common);
    if (matters)
        words_copy(cpus, &common.entries, 0, common.entries.count);
    words_free(&common.entries);
    cpulists_free(lists);
    return matters;
}
