/* ending HOW [SECONDS]: all ranks work evenly for a while. Then rank 0 ends as HOW says, while the others
 * wait in a barrier. HOW is abort, segv, term, kill, exit, hang, leak (hang, growing), or none. */
#include "samples/sample.h"

#include <signal.h>
#include <stdio.h>
#include <unistd.h>

enum { LEAK_BYTES = 1 << 20, LEAKS = 200 };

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
    MPI_Init(&argc, &argv);
    int steps = (int)(10 * first_number(argc - 1, argv + 1, 2));
    for (int i = 0; i < steps; i++) {
        rest(0.1);
        MPI_Barrier(MPI_COMM_WORLD);
    }
    if (rank_in(MPI_COMM_WORLD) == 0) {
        puts("worked");
        fflush(stdout);
        end(argc > 1 ? argv[1] : "none");
    }
    MPI_Barrier(MPI_COMM_WORLD);
    return MPI_Finalize();
}
