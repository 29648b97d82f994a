/* crunch [SECONDS] [pthreads] [sleep]
 *
 * The ranks and their OpenMP threads share a fixed amount of CPU time equally, so a launch that gives them
 * too few CPUs takes longer.
 *
 *   pthreads  each rank has two plain threads in place of an OpenMP team
 *   sleep     each rank sleeps through its share */
#include "samples/sample.h"

#include <omp.h>
#include <pthread.h>

enum { STEPS = 20 };

static double cpu_seconds(void)
{
    struct timespec time;

    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static void *burn(void *seconds)
{
    double end = cpu_seconds() + *(double *)seconds;

    while (cpu_seconds() < end)
        spin(100e-6);
    return NULL;
}

static void burn_in_two_threads(double seconds)
{
    double half = seconds / 2;
    pthread_t other;

    if (pthread_create(&other, NULL, burn, &half) != 0)
        MPI_Abort(MPI_COMM_WORLD, 1);
    burn(&half);
    pthread_join(other, NULL);
}

static void burn_in_a_team(double seconds)
{
#pragma omp parallel
    {
        double share = seconds / omp_get_num_threads();

        burn(&share);
    }
}

int main(int argc, char **argv)
{
    int provided;

    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    double step = first_number(argc, argv, 3) / size_of(MPI_COMM_WORLD) / STEPS;

    if (has_word(argc, argv, "sleep")) {
        rest(STEPS * step);
        return MPI_Finalize();
    }
    for (int i = 0; i < STEPS; i++) {
        if (has_word(argc, argv, "pthreads"))
            burn_in_two_threads(step);
        else
            burn_in_a_team(step);
        MPI_Barrier(MPI_COMM_WORLD);
    }
    return MPI_Finalize();
}
