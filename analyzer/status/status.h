/* What the ranks were doing when last seen, and whether memory was running out. */
#ifndef ANALYZER_STATUS_STATUS_H
#define ANALYZER_STATUS_STATUS_H

#include "analyzer/hangs/hang.h"

enum activity {
    ACTIVITY_UNKNOWN, /* an import */
    ACTIVITY_STARTING,
    ACTIVITY_COMPUTING,
    ACTIVITY_IN_CALL,
    ACTIVITY_FINALIZED,
    ACTIVITY_ABORTED,
    ACTIVITY_EXITED,
};
extern const char *const activity_names[]; /* NULL for ACTIVITY_UNKNOWN */

/* Ranks that were doing the same. */
struct status_group {
    enum activity activity;
    bool gone;        /* its ranks vanished without an ending: killed, crashed or cut off */
    const char *call; /* for ACTIVITY_IN_CALL */
    int64_t peer;     /* that all of them name, or UNKNOWN */
    bool peer_is_world;
    int64_t shortest_ns, longest_ns; /* in the call, or UNKNOWN */
    const size_t *processes;         /* increasing */
    size_t process_count;
};

struct node_status {
    int64_t age_ns;                    /* since its last write, or UNKNOWN */
    bool silent;                       /* unfinished, and stopped writing well before the other nodes */
    int64_t memory_bytes, limit_bytes; /* at the end of the timeline, and granted; or UNKNOWN */
    double growth_bytes_per_s;         /* over the last quarter of the timeline, or NAN */
    bool climbing;                     /* steadily, and by enough to matter */
    int64_t full_in_ns;                /* at that rate; UNKNOWN unless climbing toward a known limit */
};

struct status {
    struct status_group *groups; /* largest first */
    size_t group_count;
    const struct status_group *odd; /* the ranks to look at first, or NULL */
    struct hang *hang;              /* NULL if there is no sign of one */
    int64_t missing_ranks;          /* of the world, with no record; UNKNOWN if its size is */
    int64_t newest_age_ns, oldest_age_ns;
    struct node_status *nodes; /* as run.nodes */
    size_t tightest_node;      /* the first to run out of memory, or else the fullest */
    size_t *members;           /* storage for the groups */
};

struct status *status_compute(const struct run *run);
void status_free(struct status *status); /* NULL is fine */

enum activity process_activity(const struct run *run, const struct process *p);
bool process_is_gone(const struct run *run, const struct process *p);
/* The world rank that its open call names, or UNKNOWN. */
int64_t process_world_peer(const struct process *p);

#endif
