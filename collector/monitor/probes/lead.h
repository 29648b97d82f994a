/* How long a rank as a whole was in MPI. That is the time of the thread that started MPI, except that
 * another thread's counts while the first only waits for it, and that sleep between polls does not while
 * other threads work. Start it zeroed. */
#ifndef COLLECTOR_MONITOR_PROBES_LEAD_H
#define COLLECTOR_MONITOR_PROBES_LEAD_H

#include "collector/shared/block.h"

struct member;

/* A meter's totals, which only grow. */
struct meter_reading {
    int64_t mpi_ns, nap_ns;
};

struct lead {
    int64_t gained_ns;   /* other threads' MPI time that counts */
    int64_t returned_ns; /* the first thread's naps that do not */
    int64_t followed_ns;

    /* At the last sample. */
    int64_t elapsed_ns;
    int64_t file_ns, sleep_ns; /* this line and the next are the first thread's */
    uint64_t entered;
    struct meter_reading meters[MAX_METERS];
};

/* Takes in the stretch since the last call. Reads /proc only for a rank with several threads that matter. */
void lead_sample(struct member *member);

int64_t lead_mpi_ns(const struct member *member); /* of the window so far */

/* The ticks of a span, with those of a call that the meter's thread is still in. */
uint64_t lead_span_ticks(const struct member *member, const struct meter *meter, const struct span *span);

#endif
