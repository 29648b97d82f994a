/* Counting a thread's point-to-point payload by destination world rank. */
#ifndef COLLECTOR_RANK_MPI_TRAFFIC_H
#define COLLECTOR_RANK_MPI_TRAFFIC_H

#include "collector/rank/mpi/abi.h"
#include "collector/shared/meter.h"

/* In place of a world rank. */
enum { TO_NOBODY = -2, TO_ELSEWHERE = -1 };

/* Handles are reused, so call this before any communicator is freed. */
void traffic_forget_comms(void);

int traffic_translate(struct traffic_table *table, word comm, int rank);
void traffic_count(struct traffic_table *table, int world_rank, uint64_t bytes);

/* Only after a call with these arguments has succeeded. */
HOT int traffic_world_rank(struct traffic_table *table, word comm, int rank)
{
    return abi_handle(comm) == abi.is.comm_world ? rank : traffic_translate(table, comm, rank);
}

#endif
