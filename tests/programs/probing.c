/* An even job that probes between pieces of work of about 150 ns on rank 0, and never on the other ranks. */
#include "samples/sample.h"

int main(int argc, char **argv)
{
    int flag;

    MPI_Init(&argc, &argv);
    int probes = rank_in(MPI_COMM_WORLD) == 0;
    for (double end = now() + 1.5; now() < end;) {
        spin(130e-9);
        if (probes)
            MPI_Iprobe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &flag, MPI_STATUS_IGNORE);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    return MPI_Finalize();
}
