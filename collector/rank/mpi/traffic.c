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

int traffic_ask_world_rank(word comm, bool remote, int rank)
{
    word group = NULL, world = NULL;
    int translated = TO_ELSEWHERE;

    if ((remote ? abi.comm_remote_group : abi.comm_group)(comm, &group) != 0)
        return TO_ELSEWHERE;
    if (abi.comm_group(int_word(abi.is.comm_world), &world) == 0) {
        abi.group_translate_ranks(group, 1, &rank, world, &translated);
        abi.group_free(&world);
    }
    abi.group_free(&group);
    return translated < 0 ? TO_ELSEWHERE : translated; /* MPI_UNDEFINED is negative everywhere */
}

static struct known_comm *find_comm(struct traffic_table *table, word comm)
{
    uint64_t now = LOAD(epoch);

    for (struct known_comm *known = table->comms; known < table->comms + KNOWN_COMMS; known++)
        if (known->handle == abi_handle(comm) && known->epoch == now)
            return known;

    struct known_comm *known = &table->comms[table->next_comm++ % KNOWN_COMMS];
    free(known->world_ranks);
    *known = (struct known_comm){ .handle = abi_handle(comm), .epoch = now };
    (is_intercomm(comm) ? abi.comm_remote_size : abi.comm_size)(comm, &known->size);
    known->world_ranks = calloc((size_t)known->size + 1, sizeof *known->world_ranks);
    return known;
}

int traffic_translate(struct traffic_table *table, word comm, int rank)
{
    struct known_comm *known = find_comm(table, comm);

    if (!known->world_ranks || rank < 0 || rank >= known->size)
        return TO_ELSEWHERE;
    if (!known->world_ranks[rank])
        known->world_ranks[rank] = traffic_ask_world_rank(comm, is_intercomm(comm), rank) + 2;
    return known->world_ranks[rank] - 2;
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
