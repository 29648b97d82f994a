/* A layout as a list of CPUs for each rank of a node. */
#include "analyzer/findings/advice/layout.h"
#include "base/cpulist.h"
#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

/* Deals the node's cores out to its ranks, one per thread. Returns whether it has enough of them. */
static bool deal_cores(const struct node *node, const struct node_binding *bound, const struct layout *layout,
                       struct words *lists)
{
    const struct topology *hardware = bound->hardware;
    hwloc_bitmap_t mask = must_have(hwloc_bitmap_alloc());
    size_t cores = 0;

    for (size_t i = 0; hardware && i < hardware->cpu_count && lists->count < node->process_count; i++) {
        const bool ends_core =
            i + 1 == hardware->cpu_count || hardware->cpus[i + 1].core != hardware->cpus[i].core;
        const size_t team = layout->teams ? layout->teams[node->processes[lists->count]] : layout->threads;

        if (bound->cpus[i].use != CPU_OUTSIDE)
            hwloc_bitmap_set(mask, (unsigned)hardware->cpus[i].cpu);
        if (bound->cpus[i].use == CPU_OUTSIDE || !ends_core || ++cores < team)
            continue;
        char *list = cpulist_format(mask);

        words_add(lists, "%s", list);
        free(list);
        hwloc_bitmap_zero(mask);
        cores = 0;
    }
    hwloc_bitmap_free(mask);
    return lists->count == node->process_count;
}

/* A node with fewer ranks needs only the first lists. */
bool layout_cpu_lists(const struct rule_context *context, const struct layout *layout, struct words *lists)
{
    bool alike = true;

    for (size_t i = 0; alike && i < context->run->node_count; i++) {
        struct words own = { 0 };

        alike = deal_cores(&context->run->nodes[i], &context->binding->nodes[i], layout, &own);
        for (size_t k = 0; alike && k < own.count && k < lists->count; k++)
            alike = strcmp(own.items[k], lists->items[k]) == 0;
        words_copy(lists, &own, lists->count, own.count);
        words_free(&own);
    }
    return alike;
}
