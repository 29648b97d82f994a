#include "analyzer/topology/excerpt.h"

#include "analyzer/placement/binding.h"
#include "analyzer/resources/resources.h"
#include "analyzer/topology/outliers.h"
#include "base/memory.h"

#include <stdlib.h>

/* In units of the narrowest rows: a process's own facts and timeline, a thread, a node's memory curve. */
enum { PROCESS_ROWS = 10, THREAD_ROWS = 3, NODE_ROWS = 32 };

struct chooser {
    const struct analysis *analysis;
    struct excerpt *excerpt;
    size_t process_room, node_room;
};

static void take(bool *taken, size_t *room, size_t rows)
{
    if (*taken || rows > *room)
        return;
    *taken = true;
    *room -= rows;
}

static void take_process(struct chooser *chooser, size_t index)
{
    const struct process *p = &chooser->analysis->run->processes[index];
    size_t rows =
        PROCESS_ROWS + p->call_count + (p->traffic_count < EXCERPT_PEERS ? p->traffic_count : EXCERPT_PEERS);

    for (size_t i = 0; i < p->thread_count; i++)
        rows += THREAD_ROWS + p->threads[i].counter_count;
    take(&chooser->excerpt->processes[index], &chooser->process_room, rows);
}

static void take_node(struct chooser *chooser, size_t index)
{
    const struct node_binding *node = &chooser->analysis->binding->nodes[index];
    size_t rows = NODE_ROWS + (node->hardware ? node->hardware->cpu_count : 0);

    for (size_t i = 0; i < node->seat_count; i++)
        rows += 2 + node->seats[i].occupant_count;
    take(&chooser->excerpt->nodes[index], &chooser->node_room, rows);
}

static void take_with_node(struct chooser *chooser, size_t process)
{
    take_process(chooser, process);
    take_node(chooser, (size_t)chooser->analysis->run->processes[process].node);
}

/* Whatever a report names by itself. */
static void take_extremes(struct chooser *chooser)
{
    const struct analysis *analysis = chooser->analysis;
    const struct balance *balance = analysis->balance;
    const struct process *hungriest = run_rank(analysis->run, analysis->resources->worker_peak_rank);

    if (balance->measured) {
        take_with_node(chooser, balance->slowest);
        take_with_node(chooser, balance->fastest);
    }
    if (analysis->status->odd)
        take_with_node(chooser, analysis->status->odd->processes[0]);
    take_with_node(chooser, 0);
    take_node(chooser, analysis->status->tightest_node);
    if (hungriest)
        take_with_node(chooser, (size_t)(hungriest - analysis->run->processes));
    for (size_t i = 0; i < balance->call_count; i++)
        take_process(chooser, balance->calls[i].max_process);
    for (size_t i = 0; i < analysis->binding->group_count; i++)
        take_node(chooser, analysis->binding->groups[i].nodes[0]);
}

/* The slowest first, in case there are more outliers than room. */
static void take_outliers(struct chooser *chooser)
{
    const struct balance *balance = chooser->analysis->balance;
    const uint8_t *marks = chooser->excerpt->outliers;

    for (size_t i = 0; i < balance->measured; i++)
        if (marks[balance->order[i]])
            take_with_node(chooser, balance->order[i]);
    for (size_t i = 0; i < chooser->analysis->run->process_count; i++)
        if (marks[i])
            take_with_node(chooser, i);
}

struct excerpt *excerpt_compute(const struct analysis *analysis, size_t process_rows, size_t node_rows)
{
    const struct run *run = analysis->run;
    struct excerpt *excerpt = must_calloc(1, sizeof *excerpt);
    struct chooser chooser = { analysis, excerpt, process_rows, node_rows };

    excerpt->outliers = outliers_compute(analysis);
    excerpt->processes = must_calloc(run->process_count, sizeof *excerpt->processes);
    excerpt->nodes = must_calloc(run->node_count, sizeof *excerpt->nodes);
    take_extremes(&chooser);
    take_outliers(&chooser);
    for (size_t i = 0; i < run->process_count; i++)
        take_process(&chooser, i);
    for (size_t i = 0; i < run->node_count; i++)
        take_node(&chooser, i);
    return excerpt;
}

void excerpt_free(struct excerpt *excerpt)
{
    if (!excerpt)
        return;
    free(excerpt->outliers);
    free(excerpt->processes);
    free(excerpt->nodes);
    free(excerpt);
}

size_t excerpt_peers(const struct process *p, struct traffic peers[EXCERPT_PEERS])
{
    size_t count = 0;

    for (size_t i = 0; i < p->traffic_count; i++) {
        size_t place = count < EXCERPT_PEERS ? count++ : count;

        for (; place > 0 && peers[place - 1].bytes < p->traffic[i].bytes; place--)
            if (place < EXCERPT_PEERS)
                peers[place] = peers[place - 1];
        if (place < EXCERPT_PEERS)
            peers[place] = p->traffic[i];
    }
    return count;
}
