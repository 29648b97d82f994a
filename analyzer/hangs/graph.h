/* A graph of waits. A gate opens once enough of the gates that it waits for have; the rest are stuck. */
#ifndef ANALYZER_HANGS_GRAPH_H
#define ANALYZER_HANGS_GRAPH_H

#include "schema/run/run.h"

struct edge {
    size_t from, to;
    const struct wait *wait; /* that makes `from` wait, or NULL */
    int weight;              /* of the edges that leave a gate, the heaviest is told */
};

/* Start it zeroed. */
struct graph {
    size_t *needs; /* per gate: how many of its edges must still lead to open gates; 0 if it is open */
    size_t gate_count;
    struct edge *edges;
    size_t edge_count;
};

size_t graph_add_gate(struct graph *graph, size_t needs);
void graph_add_edge(struct graph *graph, struct edge edge);
void graph_free(struct graph *graph);

/* Opens all that can be opened. */
void graph_settle(struct graph *graph);

/* Per gate, the two heaviest edges to different stuck gates, or NULL. The caller frees the array. */
struct exits {
    const struct edge *best, *second;
};
struct exits *graph_exits(const struct graph *graph);

#endif
