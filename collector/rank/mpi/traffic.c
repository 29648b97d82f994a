#include "collector/rank/mpi/traffic.h"

#include <stdlib.h>

static uint64_t epoch = 1;

void traffic_forget_comms(void)
{
    __atomic_add_fetch(&epoch, 1, __ATOMIC_RELAXED);
}

static bool is_intercomm(word comm)
{
    int inter = 0;

    abi.comm_test_inter(comm, &inter);
    return inter;
}

static int ask_world_rank(word comm, int rank)
{
    word group = NULL, world = NULL;
    int translated = TO_ELSEWHERE;

    if ((is_intercomm(comm) ? abi.comm_remote_group : abi.comm_group)(comm, &group) != 0)
        return TO_ELSEWHERE;
    if (abi.comm_group(int_word(abi.is.comm_world), &world) == 0) {
        abi.group_translate_ranks(group, 1, &rank, world, &translated);
        abi.group_free(&world);
    }
    abi.group_free(&group);
    return translated < 0 ? TO_ELSEWHERE : translated; /* MPI_UNDEFINED is negative everywhere */
}

/* Every member arrives at the same id with no message. Translating all ranks can take quadratic time, so a
 * few stand for them; the reader notices two groups with one id by their number of members. */
static uint32_t find_group(struct waits *waits, word comm, int size)
{
    const int samples[] = { 0, size > 1, size / 2, size - 1 };
    uint32_t id = (uint32_t)size, index = 1;
    int world_size = 0;

    for (size_t i = 0; i < sizeof samples / sizeof *samples; i++) {
        const int rank = ask_world_rank(comm, samples[i]);

        if (rank == TO_ELSEWHERE)
            return GROUP_UNKNOWN;
        id = (id ^ id >> 15) * 2654435761U + (uint32_t)rank;
    }
    abi.comm_size(int_word(abi.is.comm_world), &world_size);
    if (size == world_size)
        return GROUP_WORLD;
    id += !id;
    while (index <= waits->group_count && index < MAX_GROUPS && waits->groups[index].id != id)
        index++;
    if (index > waits->group_count && index < MAX_GROUPS) {
        waits->groups[index] = (struct comm_group){ id, (uint32_t)size, 0 };
        RELEASE(waits->group_count, index);
    }
    return index;
}

static struct known_comm *find_comm(struct meter *meter, word comm)
{
    struct traffic_table *table = &meter->traffic;
    uint64_t now = LOAD(epoch);

    for (struct known_comm *known = table->comms; known < table->comms + KNOWN_COMMS; known++)
        if (known->handle == abi_handle(comm) && known->epoch == now)
            return known;

    struct known_comm *known = &table->comms[table->next_comm++ % KNOWN_COMMS];
    const bool inter = is_intercomm(comm);
    free(known->world_ranks);
    *known = (struct known_comm){ .handle = abi_handle(comm), .epoch = now };
    (inter ? abi.comm_remote_size : abi.comm_size)(comm, &known->size);
    known->group = inter || known->size < 1 ? GROUP_UNKNOWN : find_group(&meter->waits, comm, known->size);
    return known;
}

static int translate(struct known_comm *known, word comm, int rank)
{
    if (!known->world_ranks)
        known->world_ranks = calloc((size_t)known->size + 1, sizeof *known->world_ranks);
    if (!known->world_ranks || rank >= known->size)
        return TO_ELSEWHERE;
    if (!known->world_ranks[rank])
        known->world_ranks[rank] = ask_world_rank(comm, rank) + 2;
    return known->world_ranks[rank] - 2;
}

uint32_t traffic_locate(struct meter *meter, word comm, int *rank)
{
    /* The program's own call must be the one that reports a null communicator. */
    if (!abi_handle(comm) || abi_handle(comm) == abi.is.comm_null)
        return GROUP_UNKNOWN;

    struct known_comm *known = find_comm(meter, comm);
    if (*rank >= 0)
        *rank = translate(known, comm, *rank);
    return known->group;
}

static struct peer_total *find_peer(struct traffic_table *table, int rank)
{
    /* Near ranks share a page of slots, and strides of a power of two still spread. */
    uint32_t slot = ((uint32_t)rank + (uint32_t)rank / PEER_SLOTS * 2654435761U) % PEER_SLOTS;

    for (; table->slots[slot]; slot = (slot + 61) % PEER_SLOTS)
        if (table->peers[table->slots[slot] - 1].rank == rank)
            return &table->peers[table->slots[slot] - 1];
    if (table->count == MAX_PEERS)
        return NULL;

    struct peer_total *peer = &table->peers[table->count];
    *peer = (struct peer_total){ .rank = rank };
    table->slots[slot] = (uint16_t)(table->count + 1);
    RELEASE(table->count, table->count + 1);
    return peer;
}

void traffic_count(struct traffic_table *table, int world_rank, uint64_t bytes)
{
    struct peer_total *peer = world_rank < 0 ? NULL : find_peer(table, world_rank);

    if (peer) {
        ADD(peer->messages, 1);
        ADD(peer->bytes, bytes);
    } else {
        ADD(table->unlisted_bytes, bytes);
    }
}
