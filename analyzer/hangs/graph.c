#include "analyzer/hangs/graph.h"

#include "base/memory.h"

#include <stdlib.h>

size_t graph_add_gate(struct graph *graph, size_t needs)
{
    graph->needs = must_grow(graph->needs, graph->gate_count, sizeof *graph->needs);
    graph->needs[graph->gate_count] = needs;
    return graph->gate_count++;
}

void graph_add_edge(struct graph *graph, struct edge edge)
{
    graph->edges = must_grow(graph->edges, graph->edge_count, sizeof *graph->edges);
    graph->edges[graph->edge_count++] = edge;
}

void graph_free(struct graph *graph)
{
    free(graph->needs);
    free(graph->edges);
}

void graph_settle(struct graph *graph)
{
    /* Lists of the edges into each gate, as indexes from 1. */
    size_t *latest = must_calloc(graph->gate_count, sizeof *latest);
    size_t *earlier = must_calloc(graph->edge_count, sizeof *earlier);
    size_t *opened = must_calloc(graph->gate_count, sizeof *opened), count = 0;

    for (size_t i = 0; i < graph->edge_count; i++) {
        earlier[i] = latest[graph->edges[i].to];
        latest[graph->edges[i].to] = i + 1;
    }
    for (size_t gate = 0; gate < graph->gate_count; gate++)
        if (!graph->needs[gate])
            opened[count++] = gate;
    for (size_t i = 0; i < count; i++)
        for (size_t edge = latest[opened[i]]; edge; edge = earlier[edge - 1]) {
            const size_t from = graph->edges[edge - 1].from;

            if (graph->needs[from] && --graph->needs[from] == 0)
                opened[count++] = from;
        }
    free(opened);
    free(earlier);
    free(latest);
}

struct exits *graph_exits(const struct graph *graph)
{
    struct exits *exits = must_calloc(graph->gate_count, sizeof *exits);

    for (size_t i = 0; i < graph->edge_count; i++) {
        const struct edge *edge = &graph->edges[i];
        struct exits *from = &exits[edge->from];

        if (!graph->needs[edge->to])
            continue;
        if (!from->best || edge->weight > from->best->weight)
            *from = (struct exits){ edge, from->best };
        else if (!from->second || edge->weight > from->second->weight)
            from->second = edge;
    }
    return exits;
}
