/* Makes calls of every family whose counts and payloads tests/system/test_calls.sh knows. Needs 4 ranks.
 * Arguments that MPI ignores on a rank are null or garbage here, as the standard allows. */
#include "samples/sample.h"

#include <stdio.h>

#define WORLD MPI_COMM_WORLD
#define NO_TYPE MPI_DATATYPE_NULL
enum { RANKS = 4 };

static int rank, next, previous, out[256], in[256];
static const int counts[RANKS] = { 1, 2, 3, 4 }, starts[RANKS] = { 0, 1, 3, 6 };

static void point_to_point(void)
{
    MPI_Request requests[2];
    MPI_Datatype triple;

    MPI_Send(out, 5, MPI_INT, MPI_PROC_NULL, 0, WORLD);
    MPI_Type_vector(3, 1, 2, MPI_INT, &triple);
    MPI_Type_commit(&triple);
    MPI_Irecv(in, 6, MPI_INT, MPI_ANY_SOURCE, 0, WORLD, &requests[0]);
    MPI_Isend(out, 2, triple, next, 0, WORLD, &requests[1]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    MPI_Type_free(&triple);

    /* The handle of the freed type is likely to come back, with another size. */
    MPI_Type_contiguous(10, MPI_INT, &triple);
    MPI_Type_commit(&triple);
    MPI_Sendrecv_replace(out, 1, triple, next, 1, previous, 1, WORLD, MPI_STATUS_IGNORE);
    MPI_Type_free(&triple);
}

static void persistent(void)
{
    MPI_Request requests[2];

    MPI_Recv_init(in, 25, MPI_INT, previous, 2, WORLD, &requests[0]);
    MPI_Send_init(out, 25, MPI_INT, next, 2, WORLD, &requests[1]);
    for (int i = 0; i < 3; i++) {
        MPI_Startall(2, requests);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    }
    MPI_Request_free(&requests[0]);
    MPI_Request_free(&requests[1]);

    /* Likewise a request's: this receive must not pass for the send that is gone. */
    MPI_Recv_init(in, 25, MPI_INT, MPI_PROC_NULL, 2, WORLD, &requests[0]);
    MPI_Start(&requests[0]);
    MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
    MPI_Request_free(&requests[0]);
}

/* Swaps 1,000 bytes with the other member of a pair. */
static void swap_in_pairs(int color)
{
    MPI_Comm pair;

    MPI_Comm_split(WORLD, color, -rank, &pair);
    int other = 1 - rank_in(pair);
    MPI_Sendrecv(out, 250, MPI_INT, other, 3, in, 250, MPI_INT, other, 3, pair, MPI_STATUS_IGNORE);
    MPI_Comm_free(&pair);
}

/* Rank 0 faces ranks 1 to 3. */
static void intercommunicator(void)
{
    MPI_Comm side, inter;
    int root = rank == 0 ? 2 : rank == 3 ? MPI_ROOT : MPI_PROC_NULL;

    MPI_Comm_split(WORLD, rank > 0, rank, &side);
    MPI_Intercomm_create(side, 0, WORLD, rank == 0, 4, &inter);
    if (rank == 0)
        MPI_Ssend(out, 7, MPI_INT, 2, 5, inter);
    if (rank == 3)
        MPI_Recv(in, 7, MPI_INT, 0, 5, inter, MPI_STATUS_IGNORE);
    MPI_Gather(out, rank == 0 ? 9 : 77, rank == 0 ? MPI_INT : NO_TYPE, in, 9, MPI_INT, root, inter);
    MPI_Comm_free(&inter);
    MPI_Comm_free(&side);
}

static void collectives(void)
{
    const int mine[RANKS] = { rank + 1, rank + 1, rank + 1, rank + 1 }, apart[RANKS] = { 0, 16, 32, 48 };
    const MPI_Datatype types[RANKS] = { MPI_SHORT, MPI_SHORT, MPI_SHORT, MPI_SHORT };
    MPI_Request request;

    MPI_Bcast(out, 3, MPI_INT, 1, WORLD);
    MPI_Reduce(out, in, 4, MPI_INT, MPI_MAX, 0, WORLD);
    MPI_Iallreduce(MPI_IN_PLACE, in, 5, MPI_INT, MPI_MAX, WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Allgather(MPI_IN_PLACE, 0, NO_TYPE, in, 2, MPI_INT, WORLD);
    MPI_Allgatherv(MPI_IN_PLACE, 99, NO_TYPE, in, counts, starts, MPI_INT, WORLD);
    MPI_Gatherv(rank ? out : MPI_IN_PLACE, rank + 1, rank ? MPI_INT : NO_TYPE, in, rank ? NULL : counts,
                rank ? NULL : starts, rank ? NO_TYPE : MPI_INT, 0, WORLD);
    MPI_Scatter(out, rank ? 99 : 2, rank ? NO_TYPE : MPI_INT, in, 2, MPI_INT, 0, WORLD);
    MPI_Scatterv(out, rank ? NULL : counts, rank ? NULL : starts, rank ? NO_TYPE : MPI_INT, in, rank + 1,
                 MPI_INT, 0, WORLD);
    MPI_Alltoall(MPI_IN_PLACE, 99, NO_TYPE, in, 3, MPI_INT, WORLD);
    MPI_Alltoallv(out, counts, starts, MPI_INT, in, mine, apart, MPI_INT, WORLD);
    MPI_Alltoallw(out, counts, apart, types, in, mine, apart, types, WORLD);
    MPI_Reduce_scatter(out, in, counts, MPI_INT, MPI_MAX, WORLD);
    MPI_Reduce_scatter_block(out, in, 2, MPI_INT, MPI_MAX, WORLD);
}

static void neighbors(void)
{
    MPI_Comm ring;

    MPI_Cart_create(WORLD, 1, (int[]){ RANKS }, (int[]){ 1 }, 0, &ring);
    MPI_Neighbor_alltoall(out, 3, MPI_INT, in, 3, MPI_INT, ring);
    MPI_Comm_free(&ring);
    MPI_Dist_graph_create_adjacent(WORLD, 1, &previous, counts, 1, &next, counts, MPI_INFO_NULL, 0, &ring);
    MPI_Neighbor_alltoallv(out, counts, starts, MPI_INT, in, counts, starts, MPI_INT, ring);
    MPI_Comm_free(&ring);
}

static void one_sided(void)
{
    MPI_Win window;
    int *memory;

    MPI_Win_allocate(sizeof in, sizeof *in, MPI_INFO_NULL, WORLD, &memory, &window);
    MPI_Win_fence(0, window);
    MPI_Put(out, 11, MPI_INT, next, 0, 11, MPI_INT, window);
    MPI_Get_accumulate(NULL, 0, NO_TYPE, in, 2, MPI_INT, next, 20, 2, MPI_INT, MPI_NO_OP, window);
    MPI_Win_fence(0, window);
    MPI_Win_free(&window);
}

static void file(void)
{
    MPI_File handle;

    MPI_File_open(WORLD, "calls.tmp", MPI_MODE_CREATE | MPI_MODE_WRONLY | MPI_MODE_DELETE_ON_CLOSE,
                  MPI_INFO_NULL, &handle);
    MPI_File_write_at_all(handle, rank * 52L, out, 13, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_close(&handle);
}

/* A failed call is counted, but its arguments are not to be trusted. */
static int refused(void)
{
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    return MPI_Bsend(out, 1, MPI_INT, 99, 0, WORLD) != MPI_SUCCESS;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    rank = rank_in(WORLD);
    next = (rank + 1) % RANKS;
    previous = (rank + RANKS - 1) % RANKS;
    point_to_point();
    persistent();
    swap_in_pairs(rank / 2);
    swap_in_pairs(rank % 2);
    intercommunicator();
    collectives();
    neighbors();
    one_sided();
    file();
#if MPI_VERSION >= 4
    MPI_Allreduce_c(out, in, 6, MPI_INT, MPI_MAX, WORLD);
#endif
    if (refused() && rank == 0)
        puts("done");
    return MPI_Finalize();
}
