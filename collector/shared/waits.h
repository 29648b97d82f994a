/* What a rank's MPI calls wait for: the raw material from which a deadlock is found. */
#ifndef COLLECTOR_SHARED_WAITS_H
#define COLLECTOR_SHARED_WAITS_H

#include "collector/shared/common.h"
#include "schema/run/run.h"

/* Requests and communicators are in tables of one shape. A handle is in one of PROBES slots from its home. */
enum { HOME_BITS = 8, PROBES = 8, HANDLE_SLOTS = (1 << HOME_BITS) + PROBES };
enum { MAX_AWAITED = 128, SOURCE_SLOTS = 256, RECENT_COLLECTIVES = 4 };

/* In place of a world rank. */
enum { TO_ANYBODY = -3, TO_NOBODY = -2, TO_ELSEWHERE = -1 };

/* In place of a communicator's id. */
#define COMM_WORLD_ID 0U
#define COMM_UNKNOWN_ID UINT32_MAX

enum { SIZE_UNKNOWN = UINT8_MAX };

struct operation {
    int32_t peer;      /* of a collective: its root in the communicator, or negative */
    int32_t tag;       /* negative for MPI_ANY_TAG; of a collective: the low 31 bits of its number, from 1 */
    uint32_t comm;     /* its id */
    uint8_t kind;      /* enum wait_kind */
    uint8_t size_bits; /* a send has less than 2 to this power of bytes */
    uint16_t copies;   /* libraries give one handle to all requests that are complete from the start */
};

#define OTHER_OPERATION ((struct operation){ TO_ELSEWHERE, -1, COMM_UNKNOWN_ID, WAIT_OTHER, SIZE_UNKNOWN, 0 })

struct open_request {
    uintptr_t handle; /* 0 in a free slot */
    struct operation operation;
};

/* One thread's. */
struct waits {
    struct operation named[2]; /* by the latest call that names any: a receive comes first */
    uint64_t sent_bytes;       /* by the latest send */
    int32_t awaited_count;     /* requests given to the latest wait or test */
    uint32_t unlisted;         /* open requests that have no slot */
    uint32_t detached_bits; /* size_bits of the largest send that was buffered, or whose request was freed */
    uint32_t more_room;
    uintptr_t *more_awaited; /* those past MAX_AWAITED, in the rank's own memory */
    uintptr_t awaited[MAX_AWAITED];
    struct source_count { /* a newcomer takes over the slot, so a count can be too low but never too high */
        uint32_t rank, receives;
    } sources[SOURCE_SLOTS];
    struct open_request requests[HANDLE_SLOTS]; /* not yet seen to complete */
};

/* A communicator, or a window or file that was made on one. One that was freed stays until its slot is
 * needed, as other ranks may still be waiting in it. Threads never make collective calls on one at the same
 * time. */
struct communicator {
    uintptr_t handle;     /* 0 in a free slot */
    uint32_t id, size;    /* the same in all its ranks; an intercommunicator's size is that of both groups */
    uint64_t collectives; /* begun so far */
    uint64_t recent;      /* the call ids of the latest ones, 16 bits each, with the newest lowest */
};

struct comm_table {
    struct communicator world, others[HANDLE_SLOTS];
};

HOT size_t handle_home(uintptr_t handle)
{
    return handle * UINT64_C(0x9e3779b97f4a7c15) >> (64 - HOME_BITS);
}

#endif
