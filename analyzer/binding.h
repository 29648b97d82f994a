/* Who ran on which CPUs of each node, judged by what threads did: one that slept through the run takes no
 * CPU.
 *
 * A seat is a CPU mask with the working threads that had it. A well bound node has a seat a rank or thread;
 * an unbound one has a single seat. Loads are in CPUs: 1.0 is one CPU for the whole run. */
#ifndef ANALYZER_BINDING_H
#define ANALYZER_BINDING_H

#include "schema/run.h"

struct occupant {
    uint32_t process, thread; /* indexes into run.processes and that process's threads */
};

struct seat {
    const char *cpus; /* the mask, borrowed from the run */
    size_t cpu_count;
    size_t core_count, numa_count; /* that the mask touches; 0 if the hardware is unknown */
    struct occupant *occupants;    /* by process; every main thread, and other threads that worked */
    size_t occupant_count;
    size_t rank_count; /* different processes among them */
    double busy;       /* CPU time that they used; NAN if unknown */
    double demand;     /* that, and the time that they waited for a CPU; NAN if unknown */
    bool crowded;      /* the job's own threads wanted more of these CPUs than there is */
};

enum cpu_use {
    CPU_OUTSIDE, /* not the job's to use */
    CPU_IDLE,    /* the job's, but in no seat */
    CPU_USED,
    CPU_SHARED, /* in a crowded seat */
};

extern const char *const cpu_use_names[]; /* "outside", "idle", "used", "shared" */

struct cpu_binding {
    enum cpu_use use;
    int32_t seat; /* the narrowest that holds this CPU, as an index into the node's seats; or UNKNOWN */
    float busy;   /* 0 to 1, a seat's load being spread over its CPUs; NAN if unknown */
};

struct node_binding {
    /* Parallel to hardware->cpus. Both are NULL if the hardware is unknown, or lacks a CPU that a mask names;
     * the seats hold even then. */
    const struct topology *hardware;
    struct cpu_binding *cpus;
    struct seat *seats; /* by lowest CPU; none if no mask was recorded */
    size_t seat_count;
    size_t group; /* index into binding.groups */
};

/* Nodes that would be drawn alike: the same hardware, seats and crowding. */
struct node_group {
    size_t *nodes; /* indexes into run.nodes, increasing */
    size_t node_count;
};

struct binding {
    struct node_binding *nodes; /* one for each of run.nodes */
    size_t node_count;
    struct node_group *groups; /* by first node */
    size_t group_count;
};

/* The result borrows from the run. */
struct binding *binding_compute(const struct run *run);
void binding_free(struct binding *binding); /* NULL is fine */

#endif
