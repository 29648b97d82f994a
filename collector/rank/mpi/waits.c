#include "collector/rank/mpi/waits.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* With no room, they stay listed after they complete, which can hide a deadlock but not make one up. */
void waits_await_more(struct waits *waits, int count, const void *requests)
{
    const uint32_t more = (uint32_t)count - MAX_AWAITED;

    if (more > waits->more_room) {
        const int saved_errno = errno;

        free(waits->more_awaited);
        waits->more_awaited = malloc(2 * (size_t)more * sizeof *waits->more_awaited);
        waits->more_room = waits->more_awaited ? 2 * more : 0;
        errno = saved_errno;
    }
    for (uint32_t i = 0; i < more && i < waits->more_room; i++)
        waits->more_awaited[i] = waits_handle_at(requests, MAX_AWAITED + (int)i);
}

void waits_complete_more(struct waits *waits, const void *requests, bool all)
{
    for (int i = 0; i < waits->awaited_count - MAX_AWAITED && (uint32_t)i < waits->more_room; i++)
        if (all || waits_handle_at(requests, MAX_AWAITED + i) != waits->more_awaited[i])
            waits_close(waits, waits->more_awaited[i]);
}

void waits_forget_receives(struct waits *waits)
{
    memset(waits->sources, 0, sizeof waits->sources);
}

void waits_let_go(struct waits *waits, uintptr_t handle)
{
    const struct open_request *slot = waits_find(waits, handle);

    if (!slot)
        return; /* if it is unlisted, it may stay open for good */
    if (slot->operation.kind == WAIT_SEND) {
        waits_detach(waits, slot->operation.size_bits);
    } else if (slot->operation.kind == WAIT_RECEIVE) {
        ADD(waits->unlisted, 1);
    }
    waits_close(waits, handle);
}

/* A communicator that no wrapped call made, such as MPI_COMM_SELF, is listed once it has been used. */
void waits_learn(enum call_id collective, word comm)
{
    comms_add(comm, NULL);
    struct communicator *known = comms_find(comm);

    if (known && collective != CALL_NONE) {
        known->collectives = 1;
        known->recent = collective;
    }
}
