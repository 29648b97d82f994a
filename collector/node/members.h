/* The latest snapshot of each rank that a writer has heard from. Start it zeroed. */
#ifndef COLLECTOR_NODE_MEMBERS_H
#define COLLECTOR_NODE_MEMBERS_H

#include "collector/snapshot.h"

struct member {
    struct snapshot *snapshot; /* owned */
    int64_t local_pid;         /* in the writer's pid namespace */
    bool fresh;                /* heard from since the last write */
};

struct members {
    struct member *items;
    size_t count;
};

/* Reads a snapshot into memory that the caller owns. NULL if it is cut short or malformed. */
struct snapshot *members_receive(int fd);

/* Takes over the snapshot. False if another process has its rank, or memory ran out. */
bool members_update(struct members *members, struct snapshot *snapshot, int64_t local_pid);

size_t members_finalized(const struct members *members);
bool members_all_heard(const struct members *members); /* all that are still running */
void members_free(struct members *members);

#endif
