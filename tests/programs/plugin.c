/* Plug-ins for loader.c. -DSTART and -DFINISH bracket the others with MPI; the rest is an OpenMP sum, which
 * doubles if its region runs in one copy of libgomp while it asks another for its thread number. */
#include <stdio.h>

#if defined(START) || defined(FINISH)
#include <mpi.h>
#endif

int main(void)
{
#if defined(START)
    return MPI_Init(NULL, NULL);
#elif defined(FINISH)
    MPI_Barrier(MPI_COMM_WORLD);
    return MPI_Finalize();
#else
    static long sum, tasks;

#pragma omp parallel num_threads(2)
    {
#pragma omp for reduction(+ : sum)
        for (int i = 1; i <= 1000; i++)
            sum += i;
#pragma omp single
        for (int i = 1; i <= 10; i++) {
#pragma omp task
#pragma omp critical
            tasks += i;
        }
#pragma omp barrier
    }
#pragma omp parallel num_threads(2) reduction(task, + : tasks)
#pragma omp task in_reduction(+ : tasks)
    tasks += 100;
    printf("sum %ld, tasks %ld\n", sum, tasks);
    return 0;
#endif
}
