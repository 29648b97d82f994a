/* The nodes of a Slurm allocation on which a launch ran no rank. */
#ifndef ANALYZER_RESOURCES_IDLE_NODES_H
#define ANALYZER_RESOURCES_IDLE_NODES_H

#include "schema/run/run.h"

/* Both are UNKNOWN outside Slurm, and if ranks are missing, since their nodes would look idle. */
struct idle_nodes {
    int64_t count, cpus;
};

struct idle_nodes idle_nodes_of(const struct run *run);

#endif
