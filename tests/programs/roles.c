/* Jobs whose ranks, or whose stretches, are not all alike. argv[1] picks one. Jobs of more than two ranks
 * sleep in place of work, so that two cores hold them. Each rank prints its own times as JSON. */
#include "samples/sample.h"
#include "tests/programs/frame.h"

#include <stdio.h>

#define WORLD MPI_COMM_WORLD

static int rank, size;
static double worked, setup;
static volatile double sink;

/* Inlined, so that the samples fall on its caller. */
static inline __attribute__((always_inline)) void compute(double seconds)
{
    double start = now();

    while (now() < start + seconds)
        for (int i = 0; i < 20000; i++)
            sink += i;
    worked += now() - start;
}

static void nap(double seconds)
{
    worked += rest(seconds);
}

FRAME void read_mesh(void)
{
    compute(1);
    setup = worked;
}

FRAME void sparse(double seconds)
{
    compute(seconds);
}

FRAME void dense(double seconds)
{
    compute(seconds);
}

FRAME void step(double sparse_s, double dense_s)
{
    double sum = 1;

    sparse(sparse_s);
    dense(dense_s);
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, WORLD);
    sink = sum;
}

static void hand_out_tasks(int tasks, int naps)
{
    for (int stopped = 1; stopped < size; tasks--) {
        MPI_Status status;
        int more = tasks > 0, asked = !naps;

        while (!asked && MPI_Iprobe(MPI_ANY_SOURCE, 0, WORLD, &asked, &status) == MPI_SUCCESS && !asked)
            rest(0.001);
        MPI_Recv(&asked, 1, MPI_INT, MPI_ANY_SOURCE, 0, WORLD, &status);
        MPI_Send(&more, 1, MPI_INT, status.MPI_SOURCE, 0, WORLD);
        stopped += !more;
    }
}

static void take_tasks(void)
{
    for (int more = 1; more; nap(more * 0.05))
        MPI_Sendrecv_replace(&more, 1, MPI_INT, 0, 0, 0, 0, WORLD, MPI_STATUS_IGNORE);
}

FRAME void couple(MPI_Comm component, double seconds)
{
    int field = 0, partner = (rank + size / 2) % size;

    nap(seconds);
    MPI_Barrier(component);
    MPI_Sendrecv_replace(&field, 1, MPI_INT, partner, 0, partner, 0, WORLD, MPI_STATUS_IGNORE);
    sink = field;
}

FRAME void atmosphere(MPI_Comm component)
{
    for (int i = 0; i < 25; i++)
        couple(component, 0.05);
}

FRAME void sea(MPI_Comm component)
{
    for (int i = 0; i < 25; i++)
        couple(component, 0.015);
}

static void coupled(void)
{
    MPI_Comm component;

    MPI_Comm_split(WORLD, rank < size / 2, rank, &component);
    (rank < size / 2 ? atmosphere : sea)(component);
}

FRAME void pass_on(int *halo)
{
    MPI_Send(halo, 1, MPI_INT, (rank + 1) % size, 0, WORLD);
    sink = *halo;
}

FRAME void take_over(int *halo)
{
    MPI_Recv(halo, 1, MPI_INT, (rank + size - 1) % size, 0, WORLD, MPI_STATUS_IGNORE);
    sink = *halo;
}

/* Odd and even ranks reach different call sites first, and still do one job. */
static void ring(void)
{
    for (int i = 0, halo = 0; i < 30; i++) {
        nap(0.04);
        (rank % 2 ? take_over : pass_on)(&halo);
        (rank % 2 ? pass_on : take_over)(&halo);
    }
}

static void run(const char *shape)
{
    if (strcmp(shape, "setup") == 0) {
        if (rank == 0)
            read_mesh();
        for (int i = 0; i < 30; i++)
            step(0.03, 0);
    } else if (strcmp(shape, "uneven") == 0) {
        for (int i = 0; i < 10; i++)
            step(0.03, rank * 0.12);
    } else if (strncmp(shape, "farm", 4) == 0) {
        if (rank == 0)
            hand_out_tasks(25 * (size - 1), strcmp(shape, "farm") != 0);
        else
            take_tasks();
    } else if (strcmp(shape, "coupled") == 0) {
        coupled();
    } else {
        ring();
    }
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &size);
    run(argv[1]);
    printf("{\"rank\": %d, \"worked_s\": %f, \"setup_s\": %f}\n", rank, worked, setup);
    return MPI_Finalize();
}
