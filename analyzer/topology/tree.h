/* The software topology: nodes, their processes, and those processes' threads. */
#ifndef ANALYZER_TOPOLOGY_TREE_H
#define ANALYZER_TOPOLOGY_TREE_H

#include "schema/run/run.h"

struct branch {
    int64_t threads; /* folded ones included; UNKNOWN if none was recorded */
    int64_t time_ns; /* CPU time of the busiest thread below, or UNKNOWN */
};

struct tree {
    int64_t ranks;      /* in the world, or if that is unknown the processes recorded */
    int64_t elapsed_ns; /* the longest window; in an import, the longest life of a thread; or UNKNOWN */
    size_t fewest_per_node, most_per_node; /* processes */
    int64_t threads, threads_by_role[ROLE_COUNT];
    int64_t folded_threads;   /* those that share a row with others */
    struct branch *nodes;     /* as run.nodes */
    struct branch *processes; /* as run.processes */
};

struct tree *tree_compute(const struct run *run);
void tree_free(struct tree *tree); /* NULL is fine */

/* Each may be UNKNOWN. A thread's distance from its process's start is its start_ns. */
int64_t thread_elapsed_ns(const struct thread *t);
int64_t thread_end_before_ns(const struct process *p, const struct thread *t);

#endif
