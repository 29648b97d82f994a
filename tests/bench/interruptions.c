/* Spins on the clock, and prints the share of its time that interrupts took. A longer gap is another task's
 * turn, and is left out. Comparing whole runs could not resolve a tenth of a percent. */
#include <mpi.h>
#include <stdint.h>
#include <stdio.h>
#include <time.h>

enum { SHORTEST_NS = 400, LONGEST_NS = 100000, SPAN_NS = 1000000000 };

static int64_t now_ns(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

int main(int argc, char **argv)
{
    int64_t spun_ns = 0, interrupted_ns = 0;

    MPI_Init(&argc, &argv);
    for (int64_t last = now_ns(); spun_ns < SPAN_NS;) {
        const int64_t gap = now_ns() - last;

        last += gap;
        spun_ns += gap < LONGEST_NS ? gap : 0;
        interrupted_ns += gap > SHORTEST_NS && gap < LONGEST_NS ? gap : 0;
    }
    printf("%f\n", (double)interrupted_ns / (double)spun_ns);
    MPI_Finalize();
    return 0;
}
