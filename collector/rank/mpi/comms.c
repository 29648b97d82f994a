#include "collector/rank/mpi/comms.h"

#include "collector/rank/mpi/traffic.h"

#define BEING_FILLED UINTPTR_MAX

static uint32_t mix(uint32_t hash, uint64_t value)
{
    return (uint32_t)(((hash ^ (uint64_t)hash << 32) + value + 1) * UINT64_C(0x9e3779b97f4a7c15) >> 32);
}

/* Translating all ranks can take quadratic time, so the first and the last stand for a group. The reader
 * notices two communicators with one id by their members. */
static uint32_t hash_group(word comm, bool remote, int size)
{
    return mix(mix((uint32_t)size, (uint32_t)traffic_ask_world_rank(comm, remote, 0)),
               (uint32_t)traffic_ask_world_rank(comm, remote, size - 1));
}

static uint32_t child_id(const struct communicator *parent)
{
    return mix(parent->id, parent->collectives);
}

static uint32_t comms_size(const struct communicator *comm)
{
    return comm == &block->comms.world ? (uint32_t)record->world_size : comm->size;
}

static struct communicator *claim(word comm)
{
    struct communicator *slot = &block->comms.others[handle_home((uintptr_t)abi_handle(comm))];

    comms_remove(comm); /* it may have been freed unseen */
    for (int i = 0; i < PROBES; i++)
        if (!LOAD(slot[i].handle)
            && __atomic_compare_exchange_n(&slot[i].handle, &(uintptr_t){ 0 }, BEING_FILLED, false,
                                           __ATOMIC_ACQUIRE, __ATOMIC_RELAXED))
            return &slot[i];
    return NULL;
}

static void publish(struct communicator *slot, word comm, uint32_t id, uint32_t size)
{
    slot->id = id % (COMM_UNKNOWN_ID - 1) + 1;
    slot->size = size;
    slot->collectives = slot->recent = 0;
    RELEASE(slot->handle, (uintptr_t)abi_handle(comm));
}

void comms_add(word comm, const struct communicator *parent)
{
    struct communicator *slot =
        !abi_handle(comm) || abi_handle(comm) == abi.is.comm_null ? NULL : claim(comm);
    int inter = 0, size = 0, remote_size = 0;

    if (!slot)
        return;
    abi.comm_size(comm, &size);
    if (abi.comm_test_inter(comm, &inter) == 0 && inter)
        abi.comm_remote_size(comm, &remote_size);

    const uint32_t whole = (uint32_t)size + (uint32_t)remote_size;
    uint32_t id = parent ? child_id(parent) : 0;

    /* One call can make several communicators, unless this one has all the ranks. */
    if (!parent || whole != comms_size(parent))
        id += hash_group(comm, false, size) + (inter ? hash_group(comm, true, remote_size) : 0);
    publish(slot, comm, id, whole);
}

void comms_add_alike(word window_or_file, const struct communicator *parent)
{
    struct communicator *slot = parent && abi_handle(window_or_file) ? claim(window_or_file) : NULL;

    if (slot)
        publish(slot, window_or_file, child_id(parent), comms_size(parent));
}

/* Two threads may each have listed it on first use. */
void comms_remove(word comm)
{
    for (struct communicator *slot; (slot = comms_find(comm)) != NULL && slot != &block->comms.world;)
        RELEASE(slot->handle, 0);
}
