/* Which of a thread's samples fell in MPI. The kernel writes samples into a ring that the monitor reads. A
 * thread that calls MPI maps that ring too, and whenever it passes into or out of a call and finds that the
 * ring's head has moved, it marks the new records with what it was doing. */
#ifndef COLLECTOR_SHARED_SAMPLING_H
#define COLLECTOR_SHARED_SAMPLING_H

#include "collector/shared/common.h"

#include <unistd.h>

/* No record is shorter than a mark's bytes. The ring holds about 1.4 s of samples. */
enum { RING_BYTES = 8192, MARK_BYTES = 16, MARK_COUNT = RING_BYTES / MARK_BYTES };

enum mark { MARK_PROGRAM, MARK_TEAM /* the main thread, in a parallel region */, MARK_MPI };

enum ring_state {
    RING_ASKED = 1, /* the thread listens at `meeting_place` for the ring's descriptor */
    RING_SHARED,
    RING_MISSED, /* so its samples cannot be told apart */
};

struct meter_sampling {
    uint64_t marked; /* the head, up to which there are marks */
    int32_t tid;
    uint32_t state;
    uint64_t meeting_place;
    uint8_t marks[MARK_COUNT]; /* by the position of a record's start */
};

/* A page of the kernel's, then the ring. */
static inline size_t ring_mapping_bytes(void)
{
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);

    return page + (page > RING_BYTES ? page : RING_BYTES);
}

#endif
