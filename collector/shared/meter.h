/* One thread's account of its MPI calls. Only that thread writes it; the monitor reads it at any time.
 * A meter passes from a thread that has ended to the next one, and its calls and traffic go on adding up. */
#ifndef COLLECTOR_SHARED_METER_H
#define COLLECTOR_SHARED_METER_H

#include "collector/shared/calls.h"
#include "collector/shared/clock.h"
#include "collector/shared/pauses.h"
#include "collector/shared/sampling.h"
#include "collector/shared/sites.h"
#include "collector/shared/waits.h"

enum { MAX_PEERS = 4096, PEER_SLOTS = 2 * MAX_PEERS, KNOWN_COMMS = 16 };

struct call_total {
    uint64_t count; /* raised as a call begins, so that it is exact whenever the process dies */
    uint64_t ticks, bytes;
    uint64_t lag; /* for how long earlier work was last seen to go on after such a call had read the clock */
};

struct peer_total {
    int64_t rank;
    uint64_t messages, bytes;
};

/* Point-to-point payload by destination world rank, sparse and bounded. */
struct traffic_table {
    uint64_t unlisted_bytes; /* to another world, or past MAX_PEERS */
    uint32_t count, next_comm;
    struct known_comm {
        intptr_t handle;
        uint64_t epoch;
        int size;
        int *world_ranks; /* in the rank's own memory; plus 2, so that 0 means not yet asked */
    } comms[KNOWN_COMMS];
    uint16_t slots[PEER_SLOTS]; /* 1 + index into peers */
    struct peer_total peers[MAX_PEERS];
};

struct meter {
    struct stopwatch mpi; /* calls, waiting between failed polls, and own_ticks */
    uint64_t own_ticks;   /* what timing the calls has cost */
    uint32_t call;        /* the outermost open call; those that it makes in turn are not counted */
    uint64_t entered;
    const void *frame; /* of its wrapper */

    uint64_t progressed; /* when a call last returned, failed polls aside */
    uint64_t poll_ended; /* 0 unless the last call was a failed poll */
    uint64_t poll_began; /* the first of the failed polls in a row */
    uint64_t gap_ticks, slow_gap_ticks;
    uint32_t poll_call, empty_gaps;   /* in a row */
    int64_t spin_cpu_ns, spin_sleeps; /* the thread's, taken now and then during a run of empty gaps */
    uint32_t tight_gaps;              /* empty gaps with not even a slow one between them */
    uint32_t naps_between_polls;      /* it has been seen to sleep between two failed polls */
    uint64_t slept;                   /* since the last failed poll, and not yet counted as waiting */

    uint64_t earlier_ticks; /* the `mpi` of the threads that had the meter before */
    struct pauses pauses;
    struct meter_sampling sampling;

    struct call_total calls[CALL_COUNT];
    struct meter_sites sites;
    struct waits waits;
    struct traffic_table traffic;
};

/* A clock that stands still while the thread is in MPI. `meter` may be NULL. */
HOT uint64_t meter_useful_clock(const struct meter *meter, uint64_t now)
{
    return meter ? now - stopwatch_read(&meter->mpi, now) : now;
}

#endif
