/* The allocation model's answer for a scenario: how many processes run, where, and with how much. */
#ifndef ANALYZER_MODEL_PLAN_H
#define ANALYZER_MODEL_PLAN_H

#include "analyzer/scenario/scenario.h"

enum plan_mode { PLAN_PARALLEL, PLAN_SEQUENTIAL, PLAN_REFUSED };

/* What keeps a host, or the whole plan, from taking one more process. */
enum bound {
    BOUND_SLOTS,
    BOUND_MEMORY,
    BOUND_DISK,
    BOUND_MEMORY_LIMIT,
    BOUND_DISK_LIMIT,
    BOUND_PROCS_LIMIT, /* this and the rest bind only a whole plan */
    BOUND_MAX_WORKERS,
    BOUND_PREFER_SEQUENTIAL,
    BOUND_COUNT
};

extern const char *const plan_mode_names[]; /* "parallel" */
extern const char *const bound_names[];     /* the scenario's key: "slots", "limits.memory" */

struct plan_host {
    int64_t procs;                     /* master included; it involves this many of its lowest ranks */
    int64_t capacity;                  /* the most that it could hold in parallel mode */
    enum bound bound;                  /* what sets the capacity */
    int64_t logical_memory;            /* of its physical memory, whatever the limits */
    int64_t available[RESOURCE_COUNT]; /* after the limits and the logical ratio */
    int64_t committed[RESOURCE_COUNT]; /* the grants and overheads of its processes */
};

/* Logical bytes for one process of each role. Every process also holds a copy of `shared`. */
struct plan_grant {
    int64_t master, worker, shared;
    int64_t master_overhead, worker_overhead; /* start-up, reserve and buffers: paid, but not granted */
    int64_t master_load, worker_load; /* all that one such process may take, overhead and `shared` included */
    size_t tightest_host;             /* the first host in use whose workers could not be given more */
    bool worker_at_max;               /* the task asks for no more */
};

/* Hosts that count as alike. Sizes are physical. */
struct plan_class {
    int64_t slots, smallest[RESOURCE_COUNT], largest[RESOURCE_COUNT];
    size_t host_count;
};

struct plan {
    const struct scenario *scenario; /* borrowed */
    enum plan_mode mode;
    int64_t procs;           /* 0 if refused */
    enum bound bound;        /* why there are no more processes, or why there are none */
    size_t bound_hosts;      /* how many hosts that holds back; 0 if it binds only the whole plan */
    struct plan_host *hosts; /* as in the scenario */
    size_t master_host, hosts_used;
    struct rank_span *involved; /* the ranks that run, increasing */
    size_t involved_count;
    struct plan_grant grant[RESOURCE_COUNT]; /* zero if refused */

    enum resource missing_resource; /* if refused: what the master host lacks */
    double missing_bytes;           /* physical, with the model's margin */

    /* The whole cluster. Sums of sizes may pass 64 bits. */
    int64_t slots, cores;
    double size[RESOURCE_COUNT], logical_memory;
    int64_t limit[RESOURCE_COUNT]; /* rounded down to whole MiB, or UNLIMITED */
    struct plan_class *classes;    /* in the model's order; the first is the master host */
    size_t class_count;
};

/* The scenario needs a host with rank 0, and must outlive the result. */
struct plan *plan_compute(const struct scenario *scenario);
void plan_free(struct plan *plan); /* NULL is fine */

#endif
