/* hybrid [SECONDS] [even] [barriers] [tasks]
 *
 * A fifth of each step is serial. In the rest, thread t of n works (t + 1) / n of the time, so the OpenMP
 * load balance is (n + 1) / 2n. Rank 0 prints the balance that its own timers saw.
 *
 *   even      every thread works all the time
 *   barriers  one long region with barriers in it, not a region a step
 *   tasks     one thread makes all the work, as tasks that the team shares */
#include "samples/sample.h"

#include <omp.h>
#include <stdio.h>

enum { STEPS = 20, TASKS = 40, MOST_THREADS = 1024 };

static double worked[MOST_THREADS];

static void work(double seconds)
{
    worked[omp_get_thread_num() % MOST_THREADS] += spin(seconds);
}

static void do_share(double seconds, int even)
{
    work(even ? seconds : seconds * (omp_get_thread_num() + 1) / omp_get_num_threads());
}

static void make_tasks(double seconds)
{
#pragma omp parallel
#pragma omp single nowait
    for (int i = 0; i < TASKS; i++) {
#pragma omp task
        work(seconds * omp_get_num_threads() / TASKS);
    }
}

static void step_in_one_region(double seconds, int even)
{
#pragma omp parallel
    for (int i = 0; i < STEPS; i++) {
        do_share(seconds, even);
#pragma omp barrier
    }
}

int main(int argc, char **argv)
{
    int provided, even = has_word(argc, argv, "even"), threads = omp_get_max_threads();
    double step = first_number(argc, argv, 2) / STEPS, sum = 0, most = 0;

    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    for (int i = 0; i < STEPS; i++) {
        spin(0.2 * step);
        if (has_word(argc, argv, "tasks")) {
            make_tasks(0.8 * step);
        } else if (!has_word(argc, argv, "barriers")) {
#pragma omp parallel
            do_share(0.8 * step, even);
        }
        MPI_Barrier(MPI_COMM_WORLD);
    }
    if (has_word(argc, argv, "barriers"))
        step_in_one_region(0.8 * step, even);

    for (int i = 0; i < threads && i < MOST_THREADS; i++) {
        sum += worked[i];
        most = worked[i] > most ? worked[i] : most;
    }
    if (rank_in(MPI_COMM_WORLD) == 0)
        printf("OpenMP load balance by the program's own timers: %.3f\n", sum / threads / most);
    return MPI_Finalize();
}
