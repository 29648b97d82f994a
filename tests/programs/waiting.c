/* waiting SECONDS CASE...: each case has a call site of its own, and waits there for a time that it measures.
 * Ranks share a clock, so they know exactly how long each call waited for its partner to arrive.
 * Rank 0 prints a line of JSON per case: its name, and the mean time and waiting per rank at its site. */
#include "samples/sample.h"
#include "tests/programs/frame.h"

#include <stdio.h>

#define CASE FRAME void
#define WORLD MPI_COMM_WORLD
#define STEP_S 0.01

enum { LARGE = 8 << 20, MAX_STEPS = 2000, MAX_RANKS = 8 };

static int rank, size, step, last;
static char *out, *in;

/* When this rank reached the step's call and left it, and whose arrival it needs: all ranks if negative. */
static struct moment {
    double arrived, left, needs;
} moments[MAX_STEPS], all[MAX_RANKS][MAX_STEPS];

#define TIMED(whom, call)                                            \
    do {                                                             \
        moments[step] = (struct moment){ now(), 0, (double)(whom) }; \
        call;                                                        \
        moments[step].left = now();                                  \
    } while (0)

static void work(int is_late)
{
    rest(is_late ? STEP_S : STEP_S / 5);
}

static void send_late(int bytes)
{
    work(1);
    moments[step] = (struct moment){ now(), 0, rank };
    MPI_Send(out, bytes, MPI_CHAR, 0, 0, WORLD);
}

CASE late_sender(void)
{
    if (rank == last)
        send_late(8);
    else if (rank == 0)
        TIMED(last, MPI_Recv(in, 8, MPI_CHAR, last, 0, WORLD, MPI_STATUS_IGNORE));
}

CASE late_large(void)
{
    if (rank == last)
        send_late(LARGE);
    else if (rank == 0)
        TIMED(last, MPI_Recv(in, LARGE, MPI_CHAR, MPI_ANY_SOURCE, 0, WORLD, MPI_STATUS_IGNORE));
}

CASE polling(void)
{
    MPI_Request request;
    int done = 0;

    if (rank == last) {
        send_late(8);
    } else if (rank == 0) {
        MPI_Irecv(in, 8, MPI_CHAR, last, 0, WORLD, &request);
        TIMED(last, while (!done) MPI_Test(&request, &done, MPI_STATUS_IGNORE));
    }
}

CASE late_arrival(void)
{
    work(rank == last);
    TIMED(-1, MPI_Allreduce(out, in, 1 << 17, MPI_DOUBLE, MPI_MAX, WORLD));
}

CASE moving(void)
{
    work(rank == step % size);
    TIMED(-1, MPI_Barrier(WORLD));
}

CASE late_root(void)
{
    work(rank == last);
    TIMED(last, MPI_Bcast(out, 8, MPI_CHAR, last, WORLD));
}

FRAME int arrive_elsewhere(void)
{
    moments[step] = (struct moment){ now(), 0, rank };
    return !MPI_Alltoall(out, 8, MPI_CHAR, in, 8, MPI_CHAR, WORLD);
}

CASE two_branches(void)
{
    work(rank == last);
    if (rank == last)
        arrive_elsewhere();
    else
        TIMED(-1, MPI_Alltoall(out, 8, MPI_CHAR, in, 8, MPI_CHAR, WORLD));
}

CASE waitall(void)
{
    MPI_Request requests[2 * MAX_RANKS], *next = requests;
    MPI_Status statuses[2 * MAX_RANKS];

    work(rank == last);
    for (int peer = 0; peer < size; peer++) {
        if (peer == rank)
            continue;
        MPI_Irecv(in + 64 * peer, 64, MPI_CHAR, peer, 0, WORLD, next++);
        MPI_Isend(out, 64, MPI_CHAR, peer, 0, WORLD, next++);
    }
    TIMED(-1, MPI_Waitall((int)(next - requests), requests, statuses));
}

CASE transfer(void)
{
    spin(STEP_S / 10);
    TIMED(rank ^ 1, MPI_Sendrecv(out, LARGE, MPI_CHAR, rank ^ 1, 0, in, LARGE, MPI_CHAR, rank ^ 1, 0, WORLD,
                                 MPI_STATUS_IGNORE));
}

static void print_truth(const char *name, double elapsed)
{
    double time = 0, wait = 0;

    for (int r = 0; r < size; r++)
        for (int s = 0; s < step; s++) {
            const struct moment *own = &all[r][s];
            double ready = own->arrived;

            for (int other = 0; other < size; other++)
                if ((own->needs < 0 || own->needs == other) && all[other][s].arrived > ready)
                    ready = all[other][s].arrived;
            if (own->left > 0) {
                time += own->left - own->arrived;
                wait += (ready < own->left ? ready : own->left) - own->arrived;
            }
        }
    printf("{\"name\": \"%s\", \"elapsed_s\": %f, \"mean_s\": %f, \"wait_s\": %f}\n", name, elapsed,
           time / size, wait / size);
}

int main(int argc, char **argv)
{
#define NAMED(function)     \
    {                       \
#function, function \
    }
    static const struct {
        const char *name;
        void (*run)(void);
    } cases[] = { NAMED(late_sender), NAMED(late_large),   NAMED(polling), NAMED(late_arrival), NAMED(moving),
                  NAMED(late_root),   NAMED(two_branches), NAMED(waitall), NAMED(transfer) };
    const int steps = (int)(first_number(argc, argv, 1) / STEP_S);

    out = memset(malloc(LARGE), 1, LARGE);
    in = memset(malloc(LARGE), 1, LARGE);
    MPI_Init(&argc, &argv);
    rank = rank_in(WORLD);
    size = size_of(WORLD);
    last = size - 1;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const double start = now();

        if (!has_word(argc, argv, cases[i].name) && !has_word(argc, argv, "all"))
            continue;
        memset(moments, 0, sizeof moments);
        for (step = 0; step < steps && step < MAX_STEPS; step++)
            cases[i].run();
        MPI_Allgather(moments, sizeof moments, MPI_CHAR, all, sizeof moments, MPI_CHAR, WORLD);
        if (rank == 0)
            print_truth(cases[i].name, now() - start);
    }
    MPI_Finalize();
    return 0;
}
