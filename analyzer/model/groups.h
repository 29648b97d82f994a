/* Hosts that the model treats alike: classes, and the groups within them. */
#ifndef ANALYZER_MODEL_GROUPS_H
#define ANALYZER_MODEL_GROUPS_H

#include "analyzer/model/plan.h"

struct group {
    struct plan_class sizes;
    size_t first; /* its hosts are groups.members[first] and the next ones */
};

/* In the model's order; the first is the master host alone. */
struct groups {
    struct group *items;
    size_t count;
    size_t *members; /* every host's index */
};

/* Both read plan.master_host, and the second also each host's capacity. */
struct groups classes_of_hosts(const struct plan *plan);
struct groups groups_of_hosts(const struct plan *plan);
void groups_free(struct groups *groups);

#endif
