/* Which processes and nodes to describe in full when there is not room for all. */
#ifndef ANALYZER_TOPOLOGY_EXCERPT_H
#define ANALYZER_TOPOLOGY_EXCERPT_H

#include "analyzer/analysis.h"

enum { EXCERPT_PEERS = 6 }; /* destinations listed for a process */

struct excerpt {
    uint8_t *outliers; /* as run.processes: see outliers.h */
    bool *processes;   /* likewise */
    bool *nodes;       /* as run.nodes */
};

/* Room is in rows. A process takes them for its threads, counters, calls and peers; a node for its CPUs and
 * their occupants. The extremes come first, then outliers, then the rest in order. */
struct excerpt *excerpt_compute(const struct analysis *analysis, size_t process_rows, size_t node_rows);
void excerpt_free(struct excerpt *excerpt); /* NULL is fine */

/* Fills `peers` with those that the process sent most to, largest first, and returns how many. */
size_t excerpt_peers(const struct process *p, struct traffic peers[EXCERPT_PEERS]);

#endif
