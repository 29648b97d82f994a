/* The union of one launch's pieces. Threads, calls and text stay where the pieces' readers put them. */
#include "schema/parts/join.h"

#include "base/memory.h"
#include "schema/parts/join_devices.h"
#include "schema/parts/join_regions.h"
#include "schema/run/columns.h"

#include <stdlib.h>
#include <string.h>

static void join_events(struct run *run, const struct run *from)
{
    for (size_t i = 0; i < from->event_count; i++) {
        size_t at = 0;
        while (at < run->event_count && strcmp(run->events[at].name, from->events[i].name) != 0)
            at++;
        if (at == run->event_count && at < RUN_MAX_EVENTS)
            run->events[run->event_count++] = from->events[i];
        else if (at < run->event_count && !run->events[at].refusal)
            run->events[at].refusal = from->events[i].refusal;
    }
}

static int join_call_names(struct run *run, struct run *from)
{
    int64_t numbers[RUN_MAX_CALLS];

    for (size_t i = 0; i < from->call_name_count; i++) {
        size_t at = 0;
        while (at < run->call_name_count && strcmp(run->call_names[at].name, from->call_names[i].name) != 0)
            at++;
        if (at == RUN_MAX_CALLS)
            return -1;
        if (at == run->call_name_count)
            run->call_names[run->call_name_count++] = from->call_names[i];
        numbers[i] = (int64_t)at;
    }
    return run_renumber(from, TABLE_call_names, numbers) ? 0 : -1;
}

static int append(struct run *run, struct run *from)
{
    if (join_call_names(run, from) < 0)
        return -1;
    join_events(run, from);
    if (from->started_at != UNKNOWN && from->started_at < run->started_at)
        run->started_at = from->started_at;

    for (size_t i = 0; i < from->process_count; i++) {
        run->processes[run->process_count] = from->processes[i];
        run->processes[run->process_count++].node += (int64_t)run->node_count;
    }
    memory_discard(from->processes, from->process_count * sizeof *from->processes);
    for (size_t i = 0; i < from->node_count; i++) {
        if (from->nodes[i].topology != UNKNOWN)
            from->nodes[i].topology += (int64_t)run->topology_count;
        run->nodes[run->node_count++] = from->nodes[i];
    }
    for (size_t i = 0; i < from->topology_count; i++)
        run->topologies[run->topology_count++] = from->topologies[i];
    return 0;
}

static int compare_topologies(const void *left, const void *right)
{
    const struct topology *a = left, *b = right;

    if (a->cpu_count != b->cpu_count)
        return a->cpu_count < b->cpu_count ? -1 : 1;
    int order = memcmp(a->cpus, b->cpus, a->cpu_count * sizeof *a->cpus);
    return order ? order : strcmp(a->xml ? a->xml : "", b->xml ? b->xml : "");
}

static int fold_topologies(struct run *run)
{
    struct topology *kept = run_alloc(run, run->topology_count, sizeof *kept);
    size_t count = 0;

    if (!kept)
        return -1;
    memcpy(kept, run->topologies, run->topology_count * sizeof *kept);
    qsort(kept, run->topology_count, sizeof *kept, compare_topologies);
    for (size_t i = 0; i < run->topology_count; i++)
        if (i == 0 || compare_topologies(&kept[i], &kept[count - 1]) != 0)
            kept[count++] = kept[i];
    for (struct node *node = run->nodes; node < run->nodes + run->node_count; node++) {
        if (node->topology == UNKNOWN)
            continue;
        const struct topology *same =
            bsearch(&run->topologies[node->topology], kept, count, sizeof *kept, compare_topologies);
        node->topology = same - kept;
    }
    run->topologies = kept;
    run->topology_count = count;
    return 0;
}

static int compare_hosts_newest_first(const void *left, const void *right, void *nodes)
{
    const struct node *a = (const struct node *)nodes + *(const size_t *)left;
    const struct node *b = (const struct node *)nodes + *(const size_t *)right;
    int order = strcmp(a->host, b->host);

    return order ? order : (a->written_at < b->written_at) - (a->written_at > b->written_at);
}

/* A host leaves several parts when its writer changes. run_index() drops the rows that this orphans. */
static int fold_nodes(struct run *run)
{
    size_t *order = run_alloc(run, run->node_count, sizeof *order);
    size_t *newest = run_alloc(run, run->node_count, sizeof *newest);

    if (!order || !newest)
        return -1;
    for (size_t i = 0; i < run->node_count; i++)
        order[i] = i;
    qsort_r(order, run->node_count, sizeof *order, compare_hosts_newest_first, run->nodes);
    for (size_t i = 0, first = 0; i < run->node_count; i++) {
        struct node *kept = &run->nodes[order[first]], *node = &run->nodes[order[i]];

        if (strcmp(kept->host, node->host) != 0)
            first = i;
        else if (!kept->pid_space || !node->pid_space || strcmp(kept->pid_space, node->pid_space) != 0)
            kept->pid_space = NULL;
        if (first != i)
            join_devices(kept, node);
        newest[order[i]] = order[first];
    }
    for (size_t i = 0; i < run->process_count; i++)
        run->processes[i].node = (int64_t)newest[run->processes[i].node];
    return 0;
}

static int compare_starts(const void *left, const void *right)
{
    const struct process *a = left, *b = right;

    if (a->started_at != b->started_at)
        return a->started_at < b->started_at ? -1 : 1;
    return (a->pid > b->pid) - (a->pid < b->pid);
}

static bool is_same_process(const struct process *a, const struct process *b)
{
    return a->rank == b->rank
           && (a->rank != UNKNOWN || (a->started_at != UNKNOWN && compare_starts(a, b) == 0));
}

/* A record goes on changing after its window has ended, so the time of writing breaks a tie. */
static bool is_later_record(const struct run *run, const struct process *a, const struct process *b)
{
    if ((a->ending == ENDING_UNSEEN) != (b->ending == ENDING_UNSEEN))
        return b->ending == ENDING_UNSEEN;
    if ((a->ended == 1) != (b->ended == 1))
        return a->ended == 1;
    if (a->end_ns != b->end_ns)
        return a->end_ns > b->end_ns;
    return run->nodes[a->node].written_at > run->nodes[b->node].written_at;
}

/* The processes must be in rank order, and their nodes not yet folded. */
static void keep_latest_records(struct run *run)
{
    size_t ranked = run->process_count, kept = 1;

    while (ranked && run->processes[ranked - 1].rank == UNKNOWN)
        ranked--;
    qsort(run->processes + ranked, run->process_count - ranked, sizeof *run->processes, compare_starts);
    for (size_t i = 1; i < run->process_count; i++) {
        struct process *last = &run->processes[kept - 1];
        const struct process *p = &run->processes[i];

        if (!is_same_process(p, last))
            run->processes[kept++] = *p;
        else if (is_later_record(run, p, last))
            *last = *p;
    }
    run->process_count = kept;
}

/* As unsigned, UNKNOWN sorts after every rank. */
static bool describes_better(const struct run *a, const struct run *b)
{
    uint64_t rank = (uint64_t)a->processes->rank, other = (uint64_t)b->processes->rank;
    return rank != other ? rank < other : a->nodes->written_at > b->nodes->written_at;
}

/* The launch is described as its lowest rank saw it. What that one did not know comes from the others. */
static struct run *start_union(const struct piece *pieces, size_t count)
{
    const struct run *lowest = pieces[0].run;
    size_t processes = 0, nodes = 0, topologies = 0;
    struct run *run = run_new();

    if (!run)
        return NULL;
    for (size_t i = 0; i < count; i++) {
        const struct run *from = pieces[i].run;
        processes += from->process_count;
        nodes += from->node_count;
        topologies += from->topology_count;
        if (describes_better(from, lowest))
            lowest = from;
    }
    *run = *lowest;
    for (size_t i = 0; i < count; i++)
        table_fill_unknown(TABLE_launch, run, pieces[i].run);
    run->arena = NULL;
    run->stored = NULL;
    run->process_count = run->node_count = run->topology_count = run->event_count = run->call_name_count = 0;
    run->processes = run_alloc(run, processes, sizeof *run->processes);
    run->nodes = run_alloc(run, nodes, sizeof *run->nodes);
    run->topologies = run_alloc(run, topologies, sizeof *run->topologies);
    run->events = run_alloc(run, RUN_MAX_EVENTS, sizeof *run->events);
    run->call_names = run_alloc(run, RUN_MAX_CALLS, sizeof *run->call_names);
    if (run->processes && run->nodes && run->topologies && run->events && run->call_names)
        return run;
    run_free(run);
    return NULL;
}

struct run *pieces_join(struct piece *pieces, size_t count)
{
    if (count == 1) {
        struct run *only = pieces->run;
        pieces->run = NULL;
        return only;
    }

    struct run *run = start_union(pieces, count);
    bool failed =
        !run || pieces_join_places(run, pieces, count) < 0 || pieces_join_regions(run, pieces, count) < 0;
    for (size_t i = 0; i < count; i++) {
        failed = failed || append(run, pieces[i].run) < 0;
        if (run)
            run_adopt(run, pieces[i].run);
        else
            run_free(pieces[i].run);
        pieces[i].run = NULL;
    }
    if (!failed && fold_topologies(run) == 0 && run_index(run) == 0) {
        keep_latest_records(run);
        if (fold_nodes(run) == 0 && run_index(run) == 0)
            return run;
    }
    run_free(run);
    return NULL;
}
