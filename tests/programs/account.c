/* Spends its time in known ways, and times them itself. argv[1] picks a case. Each rank writes what it
 * measured to own.RANK, as JSON. */
#include "samples/sample.h"

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD
#define TIMED(total, call)          \
    do {                            \
        const double began = now(); \
        call;                       \
        (total) += now() - began;   \
    } while (0)

static int rank;
static char block[1 << 16], name[32];
static struct {
    double before, work, io, blocked, mpi, after;
    long written;
} own;

static void steps(int count, double seconds)
{
    while (count--) {
        own.work += spin(seconds);
        TIMED(own.mpi, MPI_Barrier(WORLD));
    }
}

static void write_synced(double seconds)
{
    const int fd = open(name, O_CREAT | O_WRONLY | O_SYNC, 0600);

    for (const double end = now() + seconds; now() < end;)
        TIMED(own.io, own.written += pwrite(fd, block, sizeof block, 0));
    close(fd);
}

static void wait_on_pipe(const char *seconds)
{
    char command[32];

    snprintf(command, sizeof command, "sleep %s", seconds);
    FILE *child = popen(command, "r");
    TIMED(own.blocked, (void)!read(fileno(child), block, 1));
    pclose(child);
}

/* Every part of a life. */
static void life(void)
{
    steps(5, 0.06);
    write_synced(0.6);
    wait_on_pipe("0.4");
    own.blocked += rest(0.2);
    steps(1, 0.01);
}

static void through_mpi(void)
{
    MPI_File file;

    TIMED(own.io, MPI_File_open(WORLD, "shared", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file));
    for (int more = 1; more; MPI_Bcast(&more, 1, MPI_INT, 0, WORLD)) {
        TIMED(own.io, MPI_File_write_at_all(file, rank * (MPI_Offset)sizeof block, block, sizeof block,
                                            MPI_BYTE, MPI_STATUS_IGNORE));
        TIMED(own.io, MPI_File_sync(file));
        own.written += (long)sizeof block;
        more = own.io < 1.1;
    }
    TIMED(own.io, MPI_File_close(&file));
}

static void *solve(void *unused)
{
    steps(6, rank ? 0.02 : 0.2);
    return unused;
}

static void *listen_once(void *unused)
{
    MPI_Recv(NULL, 0, MPI_BYTE, rank, 0, WORLD, MPI_STATUS_IGNORE);
    return unused;
}

static void *work(void *unused)
{
    own.work += spin(1.1);
    return unused;
}

static void *write_in_thread(void *unused)
{
    write_synced(0.6);
    return unused;
}

static void in_thread(void *(*routine)(void *), void (*meanwhile)(void))
{
    pthread_t thread;

    pthread_create(&thread, NULL, routine, NULL);
    if (meanwhile)
        meanwhile();
    pthread_join(thread, NULL);
}

static void work_then_tell_self(void)
{
    work(NULL);
    MPI_Send(NULL, 0, MPI_BYTE, rank, 0, WORLD);
}

static void nap_between_polls(double nap)
{
    const double end = now() + 1.1;

    for (int found; now() < end; rest(nap))
        MPI_Iprobe(MPI_ANY_SOURCE, 0, WORLD, &found, MPI_STATUS_IGNORE);
}

static void nap_briefly(void)
{
    nap_between_polls(0.002);
}

/* Waiting for a child that computes, or for a thread that writes, is not being blocked. */
static void delegate(void)
{
    const pid_t child = fork();

    if (child == 0) {
        while (clock() < CLOCKS_PER_SEC / 2)
            spin(0.001);
        _exit(0);
    }
    waitpid(child, NULL, 0);
    in_thread(write_in_thread, NULL);
}

static void *kill_later(void *unused)
{
    rest(1.2);
    raise(SIGKILL);
    return unused;
}

static void block_for_good(void)
{
    pause();
}

static void run(const char *which)
{
    if (strcmp(which, "life") == 0)
        life();
    else if (strcmp(which, "mpi-io") == 0)
        through_mpi();
    else if (strcmp(which, "solver") == 0)
        in_thread(solve, NULL);
    else if (strcmp(which, "listener") == 0)
        in_thread(listen_once, work_then_tell_self);
    else if (strcmp(which, "naps") == 0)
        TIMED(own.mpi, nap_between_polls(rank ? 0.25 : 0.002));
    else if (strcmp(which, "naps-beside-work") == 0)
        in_thread(work, nap_briefly);
    else if (strcmp(which, "delegate") == 0)
        delegate();
    else if (strcmp(which, "killed") == 0)
        in_thread(kill_later, block_for_good);
}

int main(int argc, char **argv)
{
    const int whole_life = has_word(argc, argv, "life");
    int provided;

    own.before = rest(whole_life ? 0.3 : 0);
    TIMED(own.before, MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided));
    rank = rank_in(WORLD);
    snprintf(name, sizeof name, "data.%d", rank);
    run(argv[1]);
    TIMED(own.after, MPI_Finalize());
    own.after += rest(whole_life ? 0.3 : 0);

    snprintf(name, sizeof name, "own.%d", rank);
    FILE *out = fopen(name, "w");
    fprintf(out,
            "{\"before\": %f, \"work\": %f, \"io\": %f, \"blocked\": %f, \"mpi\": %f, \"after\": %f, "
            "\"written\": %ld}\n",
            own.before, own.work, own.io, own.blocked, own.mpi, own.after, own.written);
    return fclose(out);
}
