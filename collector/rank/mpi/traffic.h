/* Counting a thread's point-to-point payload by destination world rank. */
#ifndef COLLECTOR_RANK_MPI_TRAFFIC_H
#define COLLECTOR_RANK_MPI_TRAFFIC_H

#include "collector/rank/mpi/abi.h"
#include "collector/shared/meter.h"

/* Handles are reused, so call this before any communicator is freed. */
void traffic_forget_comms(void);

/* Returns the communicator's index in the meter's groups. Unless negative, `rank` becomes a world rank. */
uint32_t traffic_locate(struct meter *meter, word comm, int *rank);
void traffic_count(struct traffic_table *table, int world_rank, uint64_t bytes);

/* Only after a call with these arguments has succeeded. */
HOT int traffic_world_rank(struct meter *meter, word comm, int rank)
{
    if (abi_handle(comm) != abi.is.comm_world)
        traffic_locate(meter, comm, &rank);
    return rank;
}

#endif
