/* Rank r exchanges 1,000,000 bytes with rank size - 1 - r, and sends 1,000 to the next: neither block nor
 * cyclic placement keeps such pairs together. Each rank prints how many share memory with it. */
#include "samples/sample.h"

#include <stdio.h>

enum { LARGE = 1000000, SMALL = 1000 };

/* Across hosts, MPICH 4.0 can hang in MPI_Finalize while UCX closes its connections. This leaves them open.
 */
void *ucp_disconnect_nb(void *endpoint);
void *ucp_disconnect_nb(void *endpoint)
{
    (void)endpoint;
    return NULL;
}

int main(int argc, char **argv)
{
    static char out[LARGE], in[LARGE];
    MPI_Comm node;

    MPI_Init(&argc, &argv);
    int rank = rank_in(MPI_COMM_WORLD), size = size_of(MPI_COMM_WORLD), mirror = size - 1 - rank;

    MPI_Sendrecv(out, LARGE, MPI_CHAR, mirror, 0, in, LARGE, MPI_CHAR, mirror, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
    MPI_Sendrecv(out, SMALL, MPI_CHAR, (rank + 1) % size, 0, in, SMALL, MPI_CHAR, (rank + size - 1) % size, 0,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    printf("sharing %d\n", size_of(node));
    MPI_Comm_free(&node);
    MPI_Barrier(MPI_COMM_WORLD);
    return MPI_Finalize();
}
