/* run_index(): the order that readers of a run rely on. */
#include "schema/run/run.h"

#include <stdlib.h>

struct place {
    uint64_t rank; /* as unsigned, UNKNOWN sorts last */
    size_t from;
};

static int compare_places(const void *left, const void *right)
{
    const struct place *a = left, *b = right;

    if (a->rank != b->rank)
        return a->rank < b->rank ? -1 : 1;
    return (a->from > b->from) - (a->from < b->from);
}

/* Stable and in place: a second array of processes would be the largest allocation of a big run. */
static int sort_processes(struct run *run)
{
    size_t sorted = 1;

    while (sorted < run->process_count
           && (uint64_t)run->processes[sorted - 1].rank <= (uint64_t)run->processes[sorted].rank)
        sorted++;
    if (sorted >= run->process_count)
        return 0;

    struct place *order = calloc(run->process_count, sizeof *order);
    if (!order)
        return -1;
    for (size_t i = 0; i < run->process_count; i++)
        order[i] = (struct place){ (uint64_t)run->processes[i].rank, i };
    qsort(order, run->process_count, sizeof *order, compare_places);
    for (size_t first = 0; first < run->process_count; first++) {
        struct process held = run->processes[first];
        size_t to = first;

        while (order[to].from != first) {
            size_t from = order[to].from;
            run->processes[to] = run->processes[from];
            order[to].from = to;
            to = from;
        }
        run->processes[to] = held;
        order[to].from = to;
    }
    free(order);
    return 0;
}

static int sort_nodes(struct run *run)
{
    struct node *sorted = run_alloc(run, run->node_count, sizeof *sorted);
    size_t *number = run_alloc(run, run->node_count, sizeof *number); /* from 1; 0 until the node is met */
    size_t used = 0;

    if (!sorted || !number)
        return -1;
    for (size_t i = 0; i < run->process_count; i++) {
        struct process *p = &run->processes[i];

        if (!number[p->node]) {
            sorted[used] = run->nodes[p->node];
            number[p->node] = ++used;
        }
        p->node = (int64_t)number[p->node] - 1;
    }
    run->nodes = sorted;
    run->node_count = used;
    return 0;
}

int run_list_members(struct run *run)
{
    size_t *members = run_alloc(run, run->process_count, sizeof *members);

    if (!members)
        return -1;
    for (size_t i = 0; i < run->node_count; i++)
        run->nodes[i].process_count = 0;
    for (size_t i = 0; i < run->process_count; i++)
        run->nodes[run->processes[i].node].process_count++;
    for (size_t i = 0; i < run->node_count; i++) {
        run->nodes[i].processes = members;
        members += run->nodes[i].process_count;
        run->nodes[i].process_count = 0;
    }
    for (size_t i = 0; i < run->process_count; i++) {
        struct node *node = &run->nodes[run->processes[i].node];
        node->processes[node->process_count++] = i;
    }
    return 0;
}

int run_index(struct run *run)
{
    return sort_processes(run) < 0 || sort_nodes(run) < 0 ? -1 : run_list_members(run);
}
