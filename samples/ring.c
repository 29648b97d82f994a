/* Each rank sends 10 messages of 8,000 bytes to the next. */
#include "samples/sample.h"

enum { MESSAGES = 10, DOUBLES = 1000 };

int main(int argc, char **argv)
{
    static double out[DOUBLES], in[DOUBLES];

    MPI_Init(&argc, &argv);
    int rank = rank_in(MPI_COMM_WORLD), size = size_of(MPI_COMM_WORLD);
    for (int i = 0; i < MESSAGES; i++)
        MPI_Sendrecv(out, DOUBLES, MPI_DOUBLE, (rank + 1) % size, 0, in, DOUBLES, MPI_DOUBLE,
                     (rank + size - 1) % size, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Barrier(MPI_COMM_WORLD);
    return MPI_Finalize();
}
