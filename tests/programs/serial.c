/* Without MPI: -DSTUBS gives a library of serial stand-ins; otherwise a program that probes for MPI. */
#include <stdio.h>

#ifdef STUBS
int MPI_Init(const int *argc, char ***argv)
{
    return argc && argv ? 0 : 1;
}

int MPI_Comm_rank(int comm, int *rank)
{
    return *rank = comm * 0;
}

int MPI_Barrier(int comm)
{
    return puts(comm == 91 ? "stub barrier" : "wrong argument") < 0;
}

int MPI_Finalize(void)
{
    return 0;
}
#else
int MPI_Init(const int *argc, char ***argv) __attribute__((weak));
int MPI_Barrier(int comm) __attribute__((weak));
int MPI_Finalize(void) __attribute__((weak));

int main(int argc, char **argv)
{
    if (MPI_Init && MPI_Init(&argc, &argv) == 0)
        return MPI_Barrier(91) || MPI_Finalize();
    puts("serial");
    return 0;
}
#endif
