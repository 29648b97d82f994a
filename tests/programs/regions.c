/* regions SHAPE: marks regions, and prints "RANK NAME SECONDS USEFUL_SECONDS" for those that it timed itself.
 */
#include "include/rankscope.h"

#include <mpi.h>
#include <pthread.h>

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static int rank;
static double in_mpi;

static double now(void)
{
    struct timespec time;

    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static void work(double seconds)
{
    for (const double end = now() + seconds; now() < end;)
        ;
}

static void barrier(void)
{
    const double start = now();

    MPI_Barrier(MPI_COMM_WORLD);
    in_mpi += now() - start;
}

struct watch {
    double all, useful;
};

static struct watch started(void)
{
    return (struct watch){ now(), now() - in_mpi };
}

static void say(const char *name, struct watch start)
{
    printf("%d %s %.6f %.6f\n", rank, name, now() - start.all, now() - in_mpi - start.useful);
    fflush(stdout);
}

static struct watch begin(const char *name)
{
    rankscope_region_begin(name);
    return started();
}

static void end(const char *name, struct watch start)
{
    rankscope_region_end(name);
    say(name, start);
}

static void recurse(int depth)
{
    rankscope_region_begin("recursive");
    if (depth)
        recurse(depth - 1);
    else
        work(0.1);
    rankscope_region_end("recursive");
}

static void nested(void)
{
    for (int step = 0; step < 3; step++) {
        const struct watch outer = begin("step"), inner = begin("solve");
        work(rank ? 0.1 : 0.02);
        end("solve", inner);
        const struct watch exchange = begin("exchange");
        barrier();
        end("exchange", exchange);
        work(0.03);
        end("step", outer);
    }
    struct watch watch = started();
    recurse(1000);
    say("recursive", watch);
    if (rank == 1) {
        watch = begin("alone");
        work(0.1);
        end("alone", watch);
    }
    watch = begin("first");
    const struct watch second = begin("second");
    work(0.05);
    end("first", watch);
    work(0.05);
    end("second", second);
    rankscope_region_end("never-begun");
}

static void *worker(void *leaves_open)
{
    const char *name = leaves_open ? "abandoned" : "threaded";
    const struct watch watch = started();

    rankscope_region_begin(name);
    usleep(100000);
    if (!leaves_open)
        rankscope_region_end(name);
    else
        say(name, watch);
    return NULL;
}

static void threaded(void)
{
    pthread_t threads[5];
    const struct watch watch = started();

    for (int i = 0; i < 5; i++)
        pthread_create(&threads[i], NULL, worker, i ? NULL : threads);
    for (int i = 0; i < 5; i++)
        pthread_join(threads[i], NULL);
    say("threaded", watch);

    const pid_t child = fork();
    if (child == 0) {
        rankscope_region_begin("in-child");
        rankscope_region_end("whole");
        _exit(0);
    }
    waitpid(child, NULL, 0);
}

static void many(void)
{
    static const char *const hostile[] = { NULL,  "", "=1+1", "<script>alert(1)</script>", "\033[31m\n\xff",
                                           "%n%s" };
    static char long_name[100000];
    char name[32];

    for (size_t i = 0; i < sizeof hostile / sizeof *hostile + 2; i++) {
        memset(long_name, 'x', sizeof long_name - 1);
        long_name[1000] = (char)('a' + i);
        const char *chosen = i < sizeof hostile / sizeof *hostile ? hostile[i] : long_name;
        rankscope_region_begin(chosen);
        work(0.03);
        rankscope_region_end(chosen);
    }
    const struct watch watch = started();
    for (int i = 0; i < 20000; i++) {
        snprintf(name, sizeof name, "item-%d", i);
        rankscope_region_begin(name);
        work(20e-6);
        rankscope_region_end(name);
    }
    say("items", watch);
}

static void *mark_once(void *unused)
{
    rankscope_region_begin("brief");
    rankscope_region_end("brief");
    return unused;
}

/* More threads come and go, and more regions are left open, than any table holds. */
static void churn(void)
{
    for (int i = 0; i < 1500; i++) {
        pthread_t thread;

        pthread_create(&thread, NULL, mark_once, NULL);
        pthread_join(thread, NULL);
    }
    for (int i = 0; i < 1000; i++) {
        rankscope_region_begin(i % 2 ? "leak-1" : "leak-2");
        const struct watch watch = begin("beside-leaks");
        work(100e-6);
        end("beside-leaks", watch);
    }
}

/* The marks alone must not make a loop that only waits look like work. */
static void poll_in_regions(void)
{
    MPI_Request request;

    work(rank ? 0.4 : 0);
    MPI_Ibarrier(MPI_COMM_WORLD, &request);
    for (int done = 0; !done;) {
        rankscope_region_begin("progress");
        MPI_Pcontrol(1, "test");
        MPI_Test(&request, &done, MPI_STATUS_IGNORE);
        MPI_Pcontrol(-1, "test");
        rankscope_region_end("progress");
    }
}

static void pcontrol_names(void)
{
    char *page = mmap(NULL, 8192, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    char *at_edge = strcpy(page + 4096 - sizeof "edge", "edge");

    mprotect(page + 4096, 4096, PROT_NONE);
    MPI_Pcontrol(1, "named");
    const struct watch outer = started();
    work(rank ? 0.2 : 0.05);
    MPI_Pcontrol(1, at_edge);
    const struct watch inner = started();
    barrier();
    work(0.05);
    MPI_Pcontrol(-1, at_edge);
    say("edge", inner);
    MPI_Pcontrol(-1, "named");
    say("named", outer);

    at_edge[4] = 'x';
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    const void *garbage[] = { NULL,        (void *)8, (void *)-1, (void *)0x7fff00000000,
                              page + 4096, at_edge,   "secret" };
    for (size_t i = 0; i < sizeof garbage / sizeof *garbage; i++) {
        MPI_Pcontrol(1, garbage[i]);
        MPI_Pcontrol(i < 6 ? -1 : 0, garbage[i]);
    }
    MPI_Pcontrol(77, "a", 2L, 3L, 4L, 5L, 6L, 7L, 8.5);
}

static void pcontrol_levels(void)
{
    MPI_Pcontrol(0);
    work(0.1);
    for (int i = 0; i < 2; i++) {
        MPI_Pcontrol(1, "secret");
        const struct watch on = started();
        MPI_Pcontrol(1);
        work(0.1);
        MPI_Pcontrol(2);
        MPI_Pcontrol(0);
        say("MPI_Pcontrol(1)", on);
        MPI_Pcontrol(5);
        const struct watch numbered = started();
        work(0.05);
        MPI_Pcontrol(-5);
        say("MPI_Pcontrol(5)", numbered);
    }
}

static void crash(struct watch whole)
{
    const struct watch watch = begin("fatal");

    work(0.2);
    barrier();
    say("fatal", watch);
    say("whole", whole);
    raise(SIGKILL);
}

int main(int argc, char **argv)
{
    const char *shape = argc > 1 ? argv[1] : "";

    rankscope_region_begin("early");
    rankscope_region_end("early");
    rankscope_region_begin("whole");
    MPI_Init(&argc, &argv);
    const struct watch whole = started();
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (strcmp(shape, "nested") == 0) {
        nested();
        threaded();
        pcontrol_names();
    } else if (strcmp(shape, "many") == 0) {
        many();
    } else if (strcmp(shape, "levels") == 0) {
        pcontrol_levels();
    } else if (strcmp(shape, "churn") == 0) {
        churn();
    } else if (strcmp(shape, "poll") == 0) {
        poll_in_regions();
    } else if (strcmp(shape, "crash") == 0) {
        crash(whole);
    }
    say("whole", whole);
    MPI_Finalize();
    rankscope_region_end("whole");
    rankscope_region_begin("late");
    rankscope_region_end("late");
    return 0;
}
