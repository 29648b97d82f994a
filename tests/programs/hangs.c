/* hangs CASE: a job that hangs, or one that only looks as if it did. A live one goes on once there is a file
 * named "go". */
#include "samples/sample.h"

#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD
#define IGNORE MPI_STATUS_IGNORE
enum { LARGE = 1 << 20, MANY = 400 };

static int rank, next, previous, value, large[LARGE];

static void await_go(void)
{
    while (access("go", F_OK) != 0)
        rest(0.05);
}

static void *send_later(void *unused)
{
    await_go();
    MPI_Send(&rank, 1, MPI_INT, next, 7, WORLD);
    return unused;
}

/* Ranks of the same parity, from the highest down. */
static MPI_Comm half(void)
{
    MPI_Comm comm;

    MPI_Comm_split(WORLD, rank % 2, -rank, &comm);
    return comm;
}

static void receive(void)
{
    MPI_Recv(&value, 1, MPI_INT, next, 7, WORLD, IGNORE);
}

static void send_first(void)
{
    MPI_Send(large, LARGE, MPI_INT, next, 3, WORLD);
}

/* More requests than are listed come and go first. Of the last three, two complete. */
static void wait_all(void)
{
    static MPI_Request requests[2 * MANY];
    static MPI_Status statuses[2 * MANY];

    for (int i = 0; i < MANY; i++) {
        MPI_Irecv(&large[i], 1, MPI_INT, next, i, WORLD, &requests[i]);
        MPI_Isend(&rank, 1, MPI_INT, previous, i, WORLD, &requests[MANY + i]);
    }
    MPI_Waitall(2 * MANY, requests, statuses);
    MPI_Irecv(&large[0], 1, MPI_INT, next, 1, WORLD, &requests[0]);
    MPI_Irecv(&large[1], 1, MPI_INT, next, 7, WORLD, &requests[1]);
    MPI_Isend(&rank, 1, MPI_INT, previous, 1, WORLD, &requests[2]);
    MPI_Waitall(3, requests, statuses);
}

static void wrong_tag(void)
{
    MPI_Request request;

    MPI_Send(&rank, 1, MPI_INT, previous, 6, WORLD);
    MPI_Recv_init(&value, 1, MPI_INT, next, 7, WORLD, &request);
    MPI_Start(&request);
    MPI_Wait(&request, IGNORE);
}

/* The second request is complete, and is tested all the same. */
static void test(void)
{
    MPI_Request requests[2] = { MPI_REQUEST_NULL, MPI_REQUEST_NULL };

    MPI_Irecv(&value, 1, MPI_INT, next, 7, WORLD, &requests[0]);
    for (int done = 0, other; !done; usleep(1000)) {
        MPI_Test(&requests[0], &done, IGNORE);
        MPI_Test(&requests[1], &other, IGNORE);
    }
}

static void other_collective(void)
{
    if (rank == 0)
        MPI_Bcast(&value, 1, MPI_INT, 0, WORLD);
    else
        MPI_Barrier(WORLD);
}

static void other_root(void)
{
    MPI_Bcast(&value, 1, MPI_INT, next, WORLD);
}

static void other_comm(void)
{
    MPI_Comm copies[2];
    MPI_Request request;

    MPI_Comm_dup(WORLD, &copies[0]);
    MPI_Comm_dup(WORLD, &copies[1]);
    MPI_Iallreduce(&rank, &value, 1, MPI_INT, MPI_SUM, copies[rank], &request);
    MPI_Wait(&request, IGNORE);
}

/* With 3 ranks. Rank 1 is alive. */
static void any_source(void)
{
    MPI_Comm comm = half();

    if (rank == 0)
        MPI_Recv(&value, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, comm, IGNORE);
    else if (rank == 2)
        MPI_Barrier(comm);
    await_go();
}

static void early_end(void)
{
    MPI_Comm comm = half();

    if (rank == 2)
        MPI_Allreduce(&rank, &value, 1, MPI_INT, MPI_SUM, comm);
    MPI_Comm_free(&comm);
}

static void between_groups(void)
{
    MPI_Comm both;

    MPI_Intercomm_create(half(), 0, WORLD, next, 1, &both);
    MPI_Ssend(&rank, 1, MPI_INT, 0, 5, both);
}

static void lone_file_call(void)
{
    MPI_File file;

    MPI_File_open(WORLD, "file", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file);
    if (rank == 0)
        MPI_File_set_view(file, 0, MPI_INT, MPI_INT, "native", MPI_INFO_NULL);
    MPI_Barrier(WORLD);
}

static void lone_fence(void)
{
    MPI_Win window;
    int *base;

    MPI_Win_allocate(sizeof *base, 1, MPI_INFO_NULL, WORLD, &base, &window);
    MPI_Win_fence(0, window);
    if (rank == 0)
        MPI_Win_fence(0, window);
    else
        MPI_Barrier(WORLD);
}

/* With 3 ranks. Rank 0 has long had rank 1's message, and waits only for rank 2. */
static void slow_rank(void)
{
    MPI_Request requests[2];
    MPI_Status statuses[2];

    if (rank == 0) {
        MPI_Irecv(&large[0], 1, MPI_INT, 1, 7, WORLD, &requests[0]);
        MPI_Irecv(&large[1], 1, MPI_INT, 2, 7, WORLD, &requests[1]);
        MPI_Waitall(2, requests, statuses);
    } else {
        if (rank == 2)
            await_go();
        MPI_Send(&rank, 1, MPI_INT, 0, 7, WORLD);
    }
    MPI_Barrier(WORLD);
}

/* Rank 0 works between its probes. */
static void working_poller(void)
{
    for (int found; rank == 0 && access("go", F_OK) != 0; spin(1e-4))
        MPI_Iprobe(MPI_ANY_SOURCE, 0, WORLD, &found, IGNORE);
    if (rank == 0)
        send_later(NULL);
    else
        test();
}

static void other_thread(void)
{
    pthread_t thread;

    pthread_create(&thread, NULL, send_later, NULL);
    receive();
    pthread_join(thread, NULL);
}

static void slow_sum(void *in, void *sum, int *count, MPI_Datatype *type)
{
    (void)in, (void)sum, (void)count, (void)type;
    await_go();
}

static void long_collective(void)
{
    MPI_Op sum;

    MPI_Op_create(slow_sum, 1, &sum);
    MPI_Allreduce(&rank, &value, 1, MPI_INT, sum, WORLD);
}

/* The test stops rank 1 in its receive, and rank 0 then sends to it. */
static void stopped_rank(void)
{
    if (rank == 0)
        send_later(NULL);
    receive();
    if (rank == 1)
        send_later(NULL);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): MPI's type */
static void count_error(MPI_Comm *comm, int *code, ...)
{
    (void)comm, (void)code;
    value++;
}

/* Prints how often the error handler ran, which the collector must not change. */
static void bad_arguments(void)
{
    MPI_Comm comm = half(), freed;
    MPI_Errhandler handler;

    MPI_Comm_create_errhandler(count_error, &handler);
    MPI_Comm_set_errhandler(WORLD, handler);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, handler);
    MPI_Comm_set_errhandler(comm, handler);
    MPI_Recv(large, 1, MPI_INT, 5, 0, comm, IGNORE);
    MPI_Send(large, 1, MPI_INT, -77, 0, comm);
    MPI_Bcast(large, 1, MPI_INT, 5, comm);
    MPI_Barrier(MPI_COMM_NULL);
    MPI_Barrier((MPI_Comm)0);
    MPI_Recv(large, 1, MPI_INT, 0, 0, MPI_COMM_NULL, IGNORE);
    MPI_Wait(NULL, IGNORE);
    MPI_Waitany(2, NULL, large, IGNORE);
    MPI_Request_free(NULL);
    freed = comm;
    MPI_Comm_free(&comm);
#ifdef MPICH /* whose handles can be checked once they are freed */
    MPI_Barrier(freed);
    MPI_Recv(large, 1, MPI_INT, 0, 0, freed, IGNORE);
#endif
    (void)freed;
    MPI_Comm_free(&comm);
    printf("%d errors\n", value);
}

int main(int argc, char **argv)
{
#define CASE(function)      \
    {                       \
#function, function \
    }
    static const struct {
        const char *name;
        void (*run)(void);
    } cases[] = { CASE(receive),
                  CASE(send_first),
                  CASE(wait_all),
                  CASE(wrong_tag),
                  CASE(test),
                  CASE(other_collective),
                  CASE(other_root),
                  CASE(other_comm),
                  CASE(any_source),
                  CASE(early_end),
                  CASE(between_groups),
                  CASE(lone_file_call),
                  CASE(lone_fence),
                  CASE(slow_rank),
                  CASE(working_poller),
                  CASE(other_thread),
                  CASE(long_collective),
                  CASE(stopped_rank),
                  CASE(bad_arguments) };
    int level = has_word(argc, argv, "other_thread") ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE;

    MPI_Init_thread(&argc, &argv, level, &level);
    rank = rank_in(WORLD);
    next = (rank + 1) % size_of(WORLD);
    previous = (rank + size_of(WORLD) - 1) % size_of(WORLD);
    MPI_Barrier(WORLD);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        if (has_word(argc, argv, cases[i].name))
            cases[i].run();
    return MPI_Finalize();
}
