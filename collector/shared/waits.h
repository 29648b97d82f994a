/* What a thread's MPI calls wait for: the raw material from which a deadlock is found. */
#ifndef COLLECTOR_SHARED_WAITS_H
#define COLLECTOR_SHARED_WAITS_H

#include "collector/shared/common.h"
#include "schema/run/run.h"

enum { REQUEST_BITS = 8, REQUEST_PROBES = 8, MAX_AWAITED = 64, MAX_GROUPS = 32, SOURCE_SLOTS = 256 };

/* In place of a world rank. */
enum { TO_ANYBODY = -3, TO_NOBODY = -2, TO_ELSEWHERE = -1 };

/* In place of an index into waits.groups. */
enum { GROUP_WORLD = 0, GROUP_UNKNOWN = MAX_GROUPS };

struct operation {
    int32_t peer, tag; /* a negative tag is MPI_ANY_TAG */
    uint32_t kind;     /* enum wait_kind */
    uint32_t group;
};

struct open_request {
    uintptr_t handle; /* 0 in a free slot */
    struct operation operation;
};

/* The ranks of a communicator. Duplicates share one. */
struct comm_group {
    uint32_t id, size;
    uint64_t collectives; /* blocking ones begun */
};

struct waits {
    struct operation named[2]; /* by the latest call whose rule names any: a receive comes first */
    int32_t awaited_count;     /* requests given to the latest wait or test, of which the first are kept */
    uint32_t overflowed;       /* a request could not be listed */
    uint32_t group_count;      /* besides the world */
    uintptr_t awaited[MAX_AWAITED];
    struct comm_group groups[MAX_GROUPS + 1];
    struct source_count { /* a newcomer takes over the slot, so a count can be too low but never too high */
        uint32_t rank, receives;
    } sources[SOURCE_SLOTS];
    struct open_request requests[(1 << REQUEST_BITS) + REQUEST_PROBES]; /* not yet seen to complete */
};

/* A request is in one of the REQUEST_PROBES slots from here. */
HOT size_t request_home(uintptr_t handle)
{
    return handle * UINT64_C(0x9e3779b97f4a7c15) >> (64 - REQUEST_BITS);
}

#endif
