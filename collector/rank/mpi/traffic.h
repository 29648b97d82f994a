/* Counting a thread's point-to-point payload by destination world rank. */
#ifndef COLLECTOR_RANK_MPI_TRAFFIC_H
#define COLLECTOR_RANK_MPI_TRAFFIC_H

#include "collector/rank/mpi/abi.h"
#include "collector/shared/meter.h"

/* Handles are reused, so call this before any communicator is freed. */
void traffic_forget_comms(void);

/* These give TO_ELSEWHERE for a rank that is not in the world. The second remembers its answers. */
int traffic_ask_world_rank(word comm, bool remote, int rank);
int traffic_translate(struct traffic_table *table, word comm, int rank);

void traffic_count(struct traffic_table *table, int world_rank, uint64_t bytes);

/* Only after a call with these arguments has succeeded. */
HOT int traffic_world_rank(struct traffic_table *table, word comm, int rank)
{
    return abi_handle(comm) == abi.is.comm_world ? rank : traffic_translate(table, comm, rank);
}

#endif
