/* Where one thread's time went while it did not compute. Only that thread writes it. Times are in ticks. */
#ifndef COLLECTOR_SHARED_PAUSES_H
#define COLLECTOR_SHARED_PAUSES_H

#include "collector/shared/common.h"

enum place { PLACE_PROGRAM, PLACE_MPI, PLACE_FILE, PLACE_COUNT };

/* Time inside one family of the C library's functions, outside MPI calls. */
struct span {
    uint64_t ticks; /* of the calls that have returned */
    uint64_t began; /* of the latest call; 0 once it has returned */
};

/* What the thread had used when it last looked at its CPU clock. */
struct look {
    uint64_t at, mpi_ticks, file_ticks, sleep_ticks, nap_ticks;
    int64_t cpu_ns, voluntary_switches;
};

struct pauses {
    uint64_t look_due;
    struct look last;
    struct span file, sleep;
    uint64_t file_began, file_ended; /* of the latest file call that has returned */
    uint64_t nap_ticks;              /* of sleep.ticks: between failed polls, so that it counts as MPI */

    /* Off the CPU, up to the last look. */
    uint64_t blocked[PLACE_COUNT], preempted[PLACE_COUNT];
    /* A stretch in which the thread blocked even once is in `blocked`, with any waits for the CPU. This
     * weighs the chance of those: its time running in such stretches, and a little for each time that it
     * woke. */
    uint64_t exposure[PLACE_COUNT];
};

#endif
