/* The communicators that are known to be valid, each with an id that all its ranks arrive at with no message.
 * Before a call, MPI is asked only about these: the program's own call must be the one that reports a bad
 * handle. Any thread may use the table. */
#ifndef COLLECTOR_RANK_MPI_COMMS_H
#define COLLECTOR_RANK_MPI_COMMS_H

#include "collector/rank/link.h"
#include "collector/rank/mpi/abi.h"

/* NULL if the handle is not listed. */
HOT struct communicator *comms_find(word comm)
{
    const uintptr_t handle = (uintptr_t)abi_handle(comm);

    if (handle == (uintptr_t)abi.is.comm_world)
        return &block->comms.world;

    struct communicator *slot = &block->comms.others[handle_home(handle)], *end = slot + PROBES;
    while (UNLIKELY(ACQUIRE(slot->handle) != handle))
        if (++slot == end)
            return NULL;
    return handle ? slot : NULL;
}

/* Call these after a call that made or used the handle has succeeded. `parent` is the communicator on which
 * that call was collective, or NULL. A full table leaves the handle unlisted. */
void comms_add(word comm, const struct communicator *parent);
void comms_add_alike(word window_or_file, const struct communicator *parent);

/* Call it before the handle is freed. */
void comms_remove(word comm);

#endif
