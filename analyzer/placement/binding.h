/* Who ran on which CPUs of each node, judged by what threads did: one that slept through the run takes no
 * CPU.
 *
 * A seat is a CPU mask with the working threads that had it. A well bound node has one seat per rank or
 * thread; an unbound one has a single seat. Loads are in CPUs: 1.0 is one CPU for the whole run. */
#ifndef ANALYZER_PLACEMENT_BINDING_H
#define ANALYZER_PLACEMENT_BINDING_H

#include "analyzer/placement/extent.h"

struct occupant {
    uint32_t process, thread; /* indexes into run.processes and that process's threads */
};

struct seat {
    const char *cpus; /* the mask, borrowed from the run */
    hwloc_const_bitmap_t mask;
    size_t cpu_count;
    size_t core_count, numa_count; /* that the mask touches; 0 if the hardware is unknown */
    struct occupant *occupants;    /* by process; every main thread, and other threads that worked */
    size_t occupant_count;
    size_t thread_count; /* how many of them there were at once */
    size_t rank_count;   /* different processes among them */
    double busy;         /* CPU time that they used; NAN if unknown */
    double demand;       /* that, and the time that the working ones waited for a CPU; NAN if unknown */
    double rank_demand;  /* of demand: the part of each rank's leading thread */
    double longest_wait; /* of a working thread for a CPU, as a share of the run */

    bool crowded;         /* the job's own threads wanted more of these CPUs than there is */
    bool ranks_crowded;   /* they would have even with one thread per rank */
    bool threads_crowded; /* the ranks' further threads caused it, or made it worse */
    double lost;          /* if crowded: the share of the run that this cost */
};

enum cpu_use {
    CPU_OUTSIDE, /* not known to be the job's */
    CPU_IDLE,    /* the job's, but in no seat */
    CPU_USED,
    CPU_SHARED, /* in a crowded seat */
};

extern const char *const cpu_use_names[]; /* "outside", "idle", "used", "shared" */

struct cpu_binding {
    enum cpu_use use;
    int32_t seat;       /* the narrowest that holds this CPU, as an index into the node's seats; or UNKNOWN */
    float busy, demand; /* 0 to 1, a seat's load being spread over its CPUs; NAN if unknown */
};

struct node_binding {
    /* Parallel to hardware->cpus. Both are NULL if the hardware is unknown, or lacks a CPU that a mask names;
     * the seats hold even then. */
    const struct topology *hardware;
    struct cpu_binding *cpus;
    struct seat *seats; /* by lowest CPU; none if no mask was recorded */
    size_t seat_count;
    struct occupant *occupants; /* storage for the seats */

    /* What ranks may be bound to: the cpuset, and no more than the scheduler gave. All 0 if unknown. Where
     * the hardware is unknown, each CPU counts as a core. */
    struct extent room;
    struct extent seated; /* what the seats cover together */
    size_t workers;       /* the sum of its ranks' widths */
    uint64_t devices;     /* see device_signature() */
    size_t group;         /* index into binding.groups */
};

/* Nodes that would be drawn alike: the same hardware, seats, crowding and use of devices. */
struct node_group {
    size_t *nodes; /* indexes into run.nodes, increasing */
    size_t node_count;
};

struct binding {
    struct node_binding *nodes; /* one for each of run.nodes */
    size_t node_count;
    struct node_group *groups; /* by first node */
    size_t group_count;
    uint32_t *widths;       /* as run.processes: threads that worked at once, at least 1 */
    struct cpulists *masks; /* storage for the seats */
    size_t *members;        /* storage for the groups */
};

/* The result borrows from the run. */
struct binding *binding_compute(const struct run *run);
void binding_free(struct binding *binding); /* NULL is fine */

/* The seat's ranks as ranklist_format() gives them. The caller frees the text. */
char *seat_ranks(const struct run *run, const struct seat *seat, size_t limit);

#endif
