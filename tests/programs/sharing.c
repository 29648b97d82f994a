/* All ranks use one shared window of 200 MiB, and 25 MiB of their own. Both are freed before the end. */
#include "samples/sample.h"

enum { SHARED_BYTES = 200 << 20, OWN_BYTES = 25 << 20 };

int main(int argc, char **argv)
{
    MPI_Win window;
    MPI_Aint size;
    char *shared;
    int unit;

    MPI_Init(&argc, &argv);
    int rank = rank_in(MPI_COMM_WORLD);
    char *volatile own = malloc(OWN_BYTES);
    MPI_Win_allocate_shared(rank ? 0 : SHARED_BYTES, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &shared, &window);
    MPI_Win_shared_query(window, 0, &size, &unit, &shared);
    memset(own, 1, OWN_BYTES);
    memset(shared, 1, SHARED_BYTES);
    MPI_Barrier(MPI_COMM_WORLD);
    rest(2.5);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Win_free(&window);
    free(own);
    rest(1);
    return MPI_Finalize();
}
