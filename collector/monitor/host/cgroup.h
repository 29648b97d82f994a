/* The memory and CPU limits of this process's control groups, version 1 or 2. */
#ifndef COLLECTOR_MONITOR_HOST_CGROUP_H
#define COLLECTOR_MONITOR_HOST_CGROUP_H

#include "schema/run/run.h"

#include <limits.h>

struct throttling {
    int64_t periods, throttled_periods, throttled_ns;
};

struct cgroup {
    char cpu_stat[PATH_MAX + 32]; /* of the group with the tightest quota; empty if there is none */
    struct throttling at_start;
    char memory_group[PATH_MAX + 32]; /* the one with the limit, or else its own; or empty */
    int64_t kills_at_start;
};

/* Sets the node's two limits. `root` goes before every path, and is "" but in tests. */
void cgroup_open(struct cgroup *cgroup, const char *root, struct node *node);

/* Sets the node's throttling and kills since cgroup_open(). */
void cgroup_read_events(const struct cgroup *cgroup, struct node *node);

#endif
