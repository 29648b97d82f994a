/* A rank's memory, and what it wrote. */
#ifndef COLLECTOR_MONITOR_PROBES_MEMORY_H
#define COLLECTOR_MONITOR_PROBES_MEMORY_H

#include "collector/monitor/probes/depth.h"
#include "collector/shared/common.h"

/* How often a rank is sampled while its memory surges. It takes its last figures with it if it is killed. */
#define SURGE_TICK_NS (20 * NS_PER_MS)

struct memory {
    int statm;           /* kept open, as it is read at every tick; -1 before the first */
    double own_fraction; /* of the resident pages that are not anonymous */
    int64_t shared_kib, measured_ns;
    bool unsettled;
    int64_t peak_kib, most_sampled_kib, others_at_peak_kib;
    int64_t early_peak_kib;                       /* before MPI_Init, less the libraries */
    int64_t with_children_kib, largest_child_kib; /* the peak of the sum, and the rank's last word on it */
    int64_t surge_kib, surge_ns;                  /* the peak as of the last look for a surge */
    bool surges, window_closed;
};

extern const struct memory blank_memory;

/* Call as the rank joins: what MPI_Init then maps and shares was no part of an earlier peak. */
void memory_open(struct member *member);

/* Fills the row's columns of bytes. Sample the family first: its memory counts too. */
void memory_sample(struct member *member, enum depth depth);

/* From now on only the figures of the rank's whole life change. */
void memory_close_window(struct member *member);

/* For any process. The sizes are 0 if it is gone. */
struct resident {
    int64_t all_kib, shared_kib;
    int64_t reserved_kib; /* private and writable, whether touched or not */
};
struct resident memory_parse_statm(const char *text);

/* Asking the kernel how a process's pages are shared walks them all. This is what that costs. */
int64_t memory_walk_ns(int64_t resident_kib);

#endif
