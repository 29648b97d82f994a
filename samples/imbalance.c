/* imbalance [SECONDS] [sleep] [poll] [even] [moving]
 *
 * Rank r of n works (r + 1) / n of the time and waits for the rest, so the load balance is (n + 1) / 2n.
 * It prints the balance that its own timers saw.
 *   sleep   work by sleeping, not computing
 *   poll    wait in a loop of MPI_Test, not in MPI_Barrier
 *   even    every rank works all the time
 *   moving  the loads turn around the ranks, so their totals are even though no step is */
#include "samples/sample.h"

#include <stdio.h>

enum { STEPS = 20 };

/* Not inlined, so that the report can name it. Returns how long it really took. */
__attribute__((noinline)) static double compute(double seconds)
{
    const double start = now();
    volatile double value = 1;

    while (now() - start < seconds)
        for (int i = 0; i < 2000; i++)
            value = value * 0.5 + 1;
    return now() - start;
}

static void poll_for_all(void)
{
    MPI_Request request;
    int done = 0;

    MPI_Ibarrier(MPI_COMM_WORLD, &request);
    while (!done)
        MPI_Test(&request, &done, MPI_STATUS_IGNORE);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    int rank = rank_in(MPI_COMM_WORLD), size = size_of(MPI_COMM_WORLD);
    double step = first_number(argc, argv, 2) / STEPS, worked = 0, sum, most;

    for (int i = 0; i < STEPS; i++) {
        int place = has_word(argc, argv, "moving") ? (rank + i * size / STEPS) % size : rank;
        double share = has_word(argc, argv, "even") ? 1 : (place + 1.0) / size;

        worked += has_word(argc, argv, "sleep") ? rest(share * step) : compute(share * step);
        if (has_word(argc, argv, "poll"))
            poll_for_all();
        else
            MPI_Barrier(MPI_COMM_WORLD);
    }
    MPI_Reduce(&worked, &sum, 1, MPI_DOUBLE, MPI_SUM, 0, MPI_COMM_WORLD);
    MPI_Reduce(&worked, &most, 1, MPI_DOUBLE, MPI_MAX, 0, MPI_COMM_WORLD);
    if (rank == 0)
        printf("load balance by the program's own timers: %.3f\n", sum / size / most);
    return MPI_Finalize();
}
