/* probing [send]
 *
 * All ranks do the same work, in pieces of about 250 ns. Rank 0 probes after each piece, or sends to nobody.
 * Each step needs the one before, so a piece is still in the CPU's pipeline as the call begins. */
#include "samples/sample.h"

enum { PIECES = 3000000, TRIAL_STEPS = 1000000 };

static volatile double value;

static void work(int steps)
{
    for (int i = 0; i < steps; i++)
        value = value * 0.5 + 1;
}

static int steps_per_piece(void)
{
    double quickest = 1;

    for (int trial = 0; trial < 5; trial++) {
        const double start = now();

        work(TRIAL_STEPS);
        const double took = now() - start;
        quickest = took < quickest ? took : quickest;
    }
    return (int)(250e-9 * TRIAL_STEPS / quickest) + 1;
}

int main(int argc, char **argv)
{
    int flag, steps = steps_per_piece();

    MPI_Init(&argc, &argv);
    const int calls = rank_in(MPI_COMM_WORLD) == 0, sends = has_word(argc, argv, "send");

    MPI_Bcast(&steps, 1, MPI_INT, 0, MPI_COMM_WORLD);
    for (int i = 0; i < PIECES; i++) {
        work(steps);
        if (calls && sends)
            MPI_Send(NULL, 0, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_WORLD);
        else if (calls)
            MPI_Iprobe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &flag, MPI_STATUS_IGNORE);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    return MPI_Finalize();
}
