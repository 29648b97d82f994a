/* The CPUs that go with each place on a node. A rank that a map moves takes over those of the rank that it
 * replaces. */
#ifndef ANALYZER_RANK_MAP_SEATS_H
#define ANALYZER_RANK_MAP_SEATS_H

#include "schema/run/run.h"

#include <hwloc.h>

/* The CPUs of a rank's working threads together, which is more than its own mask if OpenMP has bound them.
 * Empty if they are unknown. Free the result with hwloc_bitmap_free(). */
hwloc_bitmap_t rank_cpus(const struct process *p);

struct seating {
    bool known;            /* every rank's CPUs, and its node's hardware */
    bool bound;            /* some rank had less than all of the job's CPUs on its node */
    bool shared;           /* two ranks had a CPU in common */
    bool hardware_threads; /* some rank had only a part of a core */
};

struct seating seating_of(const struct run *run);

/* A rank's cores, or its hardware threads, as Open MPI numbers them: in hwloc's order, and counting only
 * those that the job may use. The seating must be known. The caller frees the list. */
char *rank_slots(const struct run *run, const struct process *p, bool hardware_threads);

/* For each rank, the one whose place it takes: the n-th rank of a node under `node_of` follows the n-th that
 * ran there, so that local ranks keep their CPUs and GPUs. The caller frees the array. */
size_t *ranks_replaced(const struct run *run, const uint32_t *node_of);

#endif
