/* This rank as its agent sees it: the facts that the session sets, and snapshots of the rest. */
#ifndef COLLECTOR_RANK_H
#define COLLECTOR_RANK_H

#include "collector/identity.h"
#include "collector/threads/survey.h"

struct rank {
    struct identity identity;
    struct meter *meter; /* of the thread that started MPI */
    int64_t pid, start_ticks, started_ns;

    /* Set before `window_open`. */
    int64_t number, world_size;
    char mpi_library[LIBRARY_NAME_BYTES];
    struct moment opened;
    int64_t cpu_before_ns;
    bool window_open;

    /* `closed` is set before `ending` becomes ENDING_FINALIZED. */
    struct moment closed;
    enum ending ending;
};

INTERNAL struct rank rank;

struct moment rank_now(void);

/* For the agent alone. The result lasts until the next call. */
const struct snapshot *rank_snapshot(enum snapshot_purpose purpose);

/* For the agent alone. Extends the timeline if a step has ended, and returns when the next one will. */
int64_t rank_tick(void);

#endif
