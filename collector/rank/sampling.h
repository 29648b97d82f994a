/* The rank's part in sampling; see shared/sampling.h. The monitor does the rest. */
#ifndef COLLECTOR_RANK_SAMPLING_H
#define COLLECTOR_RANK_SAMPLING_H

#include "collector/shared/meter.h"

/* Of the thread's ring; NULL if it has not mapped one. */
INTERNAL THREAD_LOCAL const uint64_t *this_ring_head;

/* The calling thread has just been given `meter`, and maps its ring. It keeps no descriptor. */
void sampling_join(struct meter *meter);

/* A new thread wakes the monitor, so as to be sampled from its start. It does not wait. */
void sampling_announce_thread(void);

void sampling_mark(struct meter *meter, bool was_in_mpi);

/* The thread leaves MPI or the program's code, or the main thread is about to begin or end a parallel region.
 */
HOT void sampling_leave(struct meter *meter, bool was_in_mpi)
{
    const uint64_t *head = this_ring_head;

    if (head && UNLIKELY(LOAD(*head) != meter->sampling.marked))
        sampling_mark(meter, was_in_mpi);
}

#endif
