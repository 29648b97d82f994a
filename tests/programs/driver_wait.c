/* Spends 0.3 s of CPU time in its own code, and 0.9 s in a library. Built with -DDRIVER it is that library,
 * which stands for a GPU's driver. */
#include <time.h>

void synchronize(void);

static inline __attribute__((always_inline)) void spin(double seconds)
{
    struct timespec start, now;

    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &start);
    do {
        for (volatile int i = 0; i < 200000; i++)
            continue;
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    } while ((double)(now.tv_sec - start.tv_sec) + (double)(now.tv_nsec - start.tv_nsec) / 1e9 < seconds);
}

#ifdef DRIVER
void synchronize(void)
{
    spin(0.9);
}
#else
#include <mpi.h>

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    spin(0.3);
    synchronize();
    return MPI_Finalize();
}
#endif
