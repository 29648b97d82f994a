/* Prints what a pair of marks takes, in ns: the best of many rounds. */
#include "include/rankscope.h"

#include <mpi.h>
#include <stdio.h>
#if __has_include(<nvToolsExt.h>)
#include <nvToolsExt.h>
#endif

enum { ROUNDS = 50, PAIRS = 2000 };

static void header(const char *name)
{
    rankscope_region_begin(name);
    rankscope_region_end(name);
}

static void pcontrol(const char *name)
{
    MPI_Pcontrol(1, name);
    MPI_Pcontrol(-1, name);
}

#ifdef NVTX_VERSION
static void nvtx(const char *name)
{
    nvtxRangePushA(name);
    nvtxRangePop();
}
#endif

static void measure(const char *title, void (*pair)(const char *name), const char *name)
{
    double best = 1e9;

    for (int round = 0; round < ROUNDS; round++) {
        const double start = MPI_Wtime();

        for (int i = 0; i < PAIRS; i++)
            pair(name);
        const double took = MPI_Wtime() - start;
        best = took < best ? took : best;
    }
    printf("%s\t%.1f\n", title, best / PAIRS * 1e9);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    rankscope_region_begin("outer");
    measure("rankscope.h", header, "solve");
    measure("rankscope.h, 64 bytes", header,
            "a name that is as long as those that templates give to a kernel.");
    measure("MPI_Pcontrol", pcontrol, "solve");
#ifdef NVTX_VERSION
    measure("NVTX push and pop", nvtx, "solve");
#endif
    rankscope_region_end("outer");
    return MPI_Finalize();
}
