#include "collector/node/members.h"

#include "collector/node/wire.h"

#include <stdlib.h>

struct snapshot *members_receive(int fd)
{
    size_t size;

    if (!wire_receive(fd, &size, sizeof size) || size < sizeof(struct snapshot) || size > SNAPSHOT_MOST_BYTES)
        return NULL;
    struct snapshot *snapshot = malloc(size);
    if (snapshot && wire_receive(fd, (char *)snapshot + sizeof size, size - sizeof size)
        && snapshot_size(snapshot) == size) {
        snapshot->size = size;
        return snapshot;
    }
    free(snapshot);
    return NULL;
}

static bool same_process(const struct process *a, const struct process *b)
{
    return a->pid == b->pid && a->started_at == b->started_at;
}

static struct member *append(struct members *members)
{
    if ((members->count & (members->count - 1)) == 0) { /* the array doubles at each power of two */
        struct member *items = reallocarray(members->items, 2 * members->count + 1, sizeof *items);
        if (!items)
            return NULL;
        members->items = items;
    }
    members->items[members->count] = (struct member){ 0 };
    return &members->items[members->count++];
}

bool members_update(struct members *members, struct snapshot *snapshot, int64_t local_pid)
{
    struct member *member = NULL;
    bool clash = false, leaving = snapshot->purpose == SNAPSHOT_LEAVE;

    for (struct member *other = members->items; other < members->items + members->count; other++) {
        if (same_process(&other->snapshot->process, &snapshot->process))
            member = other;
        else if (snapshot->process.rank != UNKNOWN && other->snapshot->process.rank == snapshot->process.rank)
            clash = true;
    }
    if (member)
        free(member->snapshot);
    if (member && (clash || leaving))
        *member = members->items[--members->count];
    if (clash || leaving || (!member && !(member = append(members)))) {
        free(snapshot);
        return leaving;
    }
    *member = (struct member){ snapshot, local_pid, snapshot->purpose == SNAPSHOT_STATE };
    return true;
}

size_t members_finalized(const struct members *members)
{
    size_t count = 0;

    for (size_t i = 0; i < members->count; i++)
        count += members->items[i].snapshot->process.ending == ENDING_FINALIZED;
    return count;
}

bool members_all_heard(const struct members *members)
{
    for (size_t i = 0; i < members->count; i++)
        if (!members->items[i].fresh && members->items[i].snapshot->process.ending == ENDING_UNSEEN)
            return false;
    return true;
}

void members_free(struct members *members)
{
    for (size_t i = 0; i < members->count; i++)
        free(members->items[i].snapshot);
    free(members->items);
    *members = (struct members){ 0 };
}
