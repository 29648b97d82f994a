/* lingering SECONDS: rank 0 lives on for that long after MPI_Finalize, and the others exit at once. */
#include "samples/sample.h"

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    const int rank = rank_in(MPI_COMM_WORLD);

    MPI_Finalize();
    if (rank == 0)
        rest(first_number(argc, argv, 1));
    return 0;
}
