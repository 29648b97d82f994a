/* Point-to-point payload by destination world rank: one thread's, sparse and bounded. */
#ifndef COLLECTOR_MPI_TRAFFIC_H
#define COLLECTOR_MPI_TRAFFIC_H

#include "collector/mpi/abi.h"

enum { MOST_PEERS = 4096, PEER_SLOTS = 2 * MOST_PEERS, KNOWN_COMMS = 16 };

/* In place of a world rank. */
enum { TO_NOBODY = -2, TO_ELSEWHERE = -1 };

struct peer_total {
    int64_t rank;
    uint64_t messages, bytes;
};

struct traffic_table {
    uint64_t unlisted_bytes; /* to another world, or past MOST_PEERS */
    uint32_t count, next_comm;
    struct known_comm {
        intptr_t handle;
        uint64_t epoch;
        int size;
        int *world_ranks; /* plus 2, so that 0 means not yet asked */
    } comms[KNOWN_COMMS];
    uint16_t slots[PEER_SLOTS]; /* 1 + index into peers */
    struct peer_total peers[MOST_PEERS];
};

/* Handles are reused, so call this before any communicator is freed. */
void traffic_forget_comms(void);

int traffic_translate(struct traffic_table *table, word comm, int rank);
void traffic_count(struct traffic_table *table, int world_rank, uint64_t messages, uint64_t bytes);
void traffic_add(struct traffic_table *sum, const struct traffic_table *from);
void traffic_clear(struct traffic_table *table);
void traffic_release(struct traffic_table *table);

/* Only after a call with these arguments has succeeded. */
HOT int traffic_world_rank(struct traffic_table *table, word comm, int rank)
{
    return abi_handle(comm) == abi.is.comm_world ? rank : traffic_translate(table, comm, rank);
}

#endif
