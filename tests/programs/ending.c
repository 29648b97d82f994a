/* ending HOW [SECONDS [RANK]]: all ranks work evenly for a while, and make QUICK_CALLS reductions. Then one
 * rank, 0 by default, ends as HOW says, while the others wait in a barrier.
 *
 *     abort, exit, segv, term, kill    at once
 *     hang, leak                       it waits for a message that never comes, or first grows
 *     late-exit, late-segv             after MPI_Finalize
 *     none */
#include "samples/sample.h"

#include <signal.h>
#include <stdio.h>
#include <unistd.h>

enum { QUICK_CALLS = 173, LEAK_BYTES = 2 << 20, LEAKS = 200 };

static void leak(void)
{
    static char *volatile kept[LEAKS];

    for (int i = 0; i < LEAKS; i++) {
        kept[i] = malloc(LEAK_BYTES);
        if (kept[i])
            memset(kept[i], 1, LEAK_BYTES);
        rest(0.05);
    }
}

static void end(const char *how)
{
    int nothing;

    if (strcmp(how, "abort") == 0)
        MPI_Abort(MPI_COMM_WORLD, 7);
    if (strcmp(how, "exit") == 0)
        exit(3);
    if (strcmp(how, "leak") == 0)
        leak();
    if (strcmp(how, "hang") == 0 || strcmp(how, "leak") == 0)
        MPI_Recv(&nothing, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (strcmp(how, "none") != 0)
        raise(strcmp(how, "segv") == 0 ? SIGSEGV : strcmp(how, "term") == 0 ? SIGTERM : SIGKILL);
}

int main(int argc, char **argv)
{
    const char *how = argc > 1 ? argv[1] : "none", *late = strncmp(how, "late-", 5) == 0 ? how + 5 : NULL;
    int one = 1, sum;

    MPI_Init(&argc, &argv);
    const int steps = (int)(10 * first_number(argc - 1, argv + 1, 2));
    const int chosen = rank_in(MPI_COMM_WORLD) == (int)first_number(argc - 2, argv + 2, 0);
    for (int i = 0; i < steps; i++) {
        rest(0.1);
        MPI_Barrier(MPI_COMM_WORLD);
    }
    if (chosen) {
        puts("worked");
        fflush(stdout);
    }
    for (int i = 0; i < QUICK_CALLS; i++)
        MPI_Allreduce(&one, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_SELF);
    if (chosen && !late)
        end(how);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
    if (chosen && late)
        end(late);
    return 0;
}
