/* A job for tests/tools/faults, quick enough to run thousands of times. -DLIBRARY makes its stand-in for MPI.
 * The ranks meet through a file that they map, in which each also counts the calls that it has made. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

int MPI_Init(int *ready);
int MPI_Barrier(void);
int MPI_Finalize(void);

#ifdef LIBRARY
int PMPI_Comm_rank(void)
{
    return 1;
}

/* The other rank may have been killed. */
int MPI_Init(int *ready)
{
    __atomic_add_fetch(ready, 1, __ATOMIC_RELAXED);
    for (int tries = 0; tries < 100 && __atomic_load_n(ready, __ATOMIC_RELAXED) < 2; tries++)
        usleep(1000);
    return 0;
}

int MPI_Barrier(void)
{
    return 0;
}

int MPI_Finalize(void)
{
    return 0;
}
#else
/* stub_job RANK CALLS PAUSE_US, with the file as its standard input. */
int main(int argc, char **argv)
{
    int *shared = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED, STDIN_FILENO, 0);

    if (argc != 4 || shared == MAP_FAILED)
        return 2;
    int *calls = &shared[1 + strtol(argv[1], NULL, 10)];
    getpgid(0); /* from here on, all system calls but the last write are the collector's */
    if (MPI_Init(shared) != 0)
        return 1;
    for (long i = strtol(argv[2], NULL, 10); i > 0; i--) {
        *calls += MPI_Barrier() == 0;
        usleep((useconds_t)strtol(argv[3], NULL, 10));
    }
    return MPI_Finalize() != 0 || write(STDOUT_FILENO, "worked\n", 7) != 7;
}
#endif
