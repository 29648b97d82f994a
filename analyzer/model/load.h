/* One host of the model: what it offers, what its processes cost, and how they share what is left. */
#ifndef ANALYZER_MODEL_LOAD_H
#define ANALYZER_MODEL_LOAD_H

#include "analyzer/model/amount.h"
#include "analyzer/model/plan.h"

/* A task at a given size. In sequential mode, its one process is both the master and the one worker. */
struct task {
    const struct scenario *scenario;
    int64_t workers; /* in the whole cluster; at least 1 */
    bool sequential;
};

/* The processes on one host. */
struct crew {
    int64_t masters, workers;
};

/* What one process of each kind gets. `global` is one worker's part of the global need. */
struct shares {
    int64_t master, worker, global, shared;
};

int64_t host_limit(const struct scenario *scenario, enum resource resource); /* whole MiB, or UNLIMITED */
int64_t host_available(const struct scenario *scenario, enum resource resource, int64_t physical);
/* The resource, or the limit on it if that is below what the host has. */
enum bound host_shortage(const struct scenario *scenario, enum resource resource, int64_t physical);

struct shares minimum_shares(const struct task *task, enum resource resource);
/* What a crew takes with these shares, overheads included. */
wide_amount crew_load(const struct task *task, enum resource resource, struct crew crew,
                      struct shares shares);
/* The most processes that fit in parallel mode, or UNLIMITED; 0 if `masters` is 1 and the master does not. */
int64_t host_capacity(const struct task *task, enum resource resource, int64_t available, int64_t masters);
/* The crew must fit. */
struct shares share_surplus(const struct task *task, enum resource resource, int64_t available,
                            struct crew crew);

#endif
