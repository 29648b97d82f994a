/* Which launch a process belongs to, and where that is recorded, from what its launcher tells every rank. */
#ifndef COLLECTOR_SHARED_IDENTITY_H
#define COLLECTOR_SHARED_IDENTITY_H

#include "collector/shared/common.h"
#include "schema/parts/parts.h"

#include <limits.h>

struct identity {
    char **environment; /* a copy from before MPI_Init, in the rank's own memory */
    char directory[PATH_MAX], program[64], launcher[16];
    int64_t launcher_rank, launcher_size, local_rank; /* or UNKNOWN */
    int64_t started_at;

    enum { KEYED_BY_LAUNCHER, KEYED_BY_PARENT, KEYED_BY_SELF } keyed;
    uint64_t key;
    char launch[LAUNCH_ID_DIGITS + 1];
    char output[PATH_MAX]; /* absolute; or for a site, RANKSCOPE_OUTPUT as it is */
    uint8_t for_site, spawned;
    uint64_t meeting_place; /* the same for the ranks that share a monitor */
};

/* Call before MPI_Init, which sets weak keys of its own. False when memory runs out. */
bool identity_read(struct identity *identity, int64_t started_at);

/* What MPI_Init revealed may change the launch or the output. Returns whether it did. */
bool identity_revise(struct identity *identity, int64_t world_size, bool spawned);

#endif
