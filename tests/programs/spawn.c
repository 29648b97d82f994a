/* Each launch spawns two children and sends the first 40 bytes. */
#include "samples/sample.h"

#include <stdio.h>

int main(int argc, char **argv)
{
    int numbers[10] = { 42 };
    MPI_Comm other;

    MPI_Init(&argc, &argv);
    MPI_Comm_get_parent(&other);
    int first = rank_in(MPI_COMM_WORLD) == 0;
    if (other == MPI_COMM_NULL) {
        MPI_Comm_spawn(argv[0], MPI_ARGV_NULL, 2, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &other,
                       MPI_ERRCODES_IGNORE);
        if (first)
            MPI_Send(numbers, 10, MPI_INT, 0, 0, other);
    } else if (first) {
        MPI_Recv(numbers, 10, MPI_INT, 0, 0, other, MPI_STATUS_IGNORE);
        printf("child got %d\n", numbers[0]);
    }
    MPI_Comm_disconnect(&other);
    return MPI_Finalize();
}
