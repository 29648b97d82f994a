/* The time of each thread in each region that the program marks. Only the pages in use cost memory. */
#ifndef COLLECTOR_SHARED_REGIONS_H
#define COLLECTOR_SHARED_REGIONS_H

#include "collector/shared/clock.h"
#include "schema/run/tables/regions.h"

enum { MAX_REGIONS = 1024, MAX_REGION_TALLIES = 8192, REGION_NAME_BYTES = 252 };

/* Why some marks are not recorded. */
enum region_gap {
    GAP_KOKKOS_TOOL,
    GAP_KOKKOS_HIDDEN,
    GAP_KOKKOS_HIDDEN_OR_OLD,
    GAP_NVTX_TOOL,
    GAP_NVTX_ASKS,
    GAP_THREADS,
    GAP_DEPTH,
    GAP_COUNT
};

/* One thread writes it at a time. It passes from a thread that has ended to the next, and goes on adding up.
 */
struct region_tally {
    struct stopwatch time, self;
    struct stopwatch useful; /* on the thread's useful clock */
    uint64_t count, unbegun;
    uint64_t depth, abandoned; /* beginnings without an end: of this thread, and of those before it */
    uint32_t slot;             /* the thread's, counted from 1; or 0 */
    uint16_t region;           /* 1 + index into the labels; set last */
    uint16_t nests;            /* `self` is kept */
};

enum label_state {
    LABEL_UNSET,
    LABEL_DOUBTFUL, /* what MPI_Pcontrol was given may not be meant as a region, or even as text */
    LABEL_SWITCH,   /* it is meant to stay on, so it needs no end */
    LABEL_SET
};

/* The first REGION_SOURCE_COUNT labels have no name. Each stands for the regions of a source that found no
 * label. The counts may pass the bounds. */
struct region_table {
    uint32_t label_count, tally_count;
    uint32_t gaps;     /* a bit for each enum region_gap */
    uint32_t too_deep; /* self times are not known */
    struct region_label {
        uint16_t state, source;
        char name[REGION_NAME_BYTES];
    } labels[MAX_REGIONS];
    struct region_tally tallies[MAX_REGION_TALLIES];
};

#endif
