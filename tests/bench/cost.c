/* What a preloaded tool adds. Each figure compares the wrapped function with the library's own, in turns
 * within one process, and takes the median difference: the machine's noise hits both alike.
 *
 *   cost calls | pingpong | openmp | memory [CALLS] | background SECONDS | empty */
#include "samples/sample.h"

#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <unistd.h>

enum { ROUNDS = 201, REPEATS = 5000 };

void GOMP_parallel(void (*function)(void *), void *data, unsigned threads, unsigned flags);

static int rank;

/* The definition in the library that also holds `neighbour`, which no tool wraps. */
static void *unwrapped(const char *neighbour, const char *name)
{
    Dl_info library;

    dladdr(dlsym(RTLD_DEFAULT, neighbour), &library);
    return dlsym(dlopen(library.dli_fname, RTLD_NOW | RTLD_NOLOAD), name);
}

static void probe(void *const *functions)
{
    int flag;
    ((__typeof__(MPI_Iprobe) *)functions[0])(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &flag, MPI_STATUS_IGNORE);
}

static void send_to_nobody(void *const *functions)
{
    ((__typeof__(MPI_Send) *)functions[0])(&rank, 1, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_WORLD);
}

static void reduce_alone(void *const *functions)
{
    int sum;
    ((__typeof__(MPI_Allreduce) *)functions[0])(&rank, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_SELF);
}

static void round_trip(void *const *functions)
{
    double value = 0;

    for (int turn = 0; turn < 2; turn++)
        if (turn == rank)
            ((__typeof__(MPI_Send) *)functions[0])(&value, 1, MPI_DOUBLE, 1 - rank, 0, MPI_COMM_WORLD);
        else
            ((__typeof__(MPI_Recv) *)functions[1])(&value, 1, MPI_DOUBLE, 1 - rank, 0, MPI_COMM_WORLD,
                                                   MPI_STATUS_IGNORE);
}

static void nothing(void *unused)
{
    (void)unused;
}

static void empty_region(void *const *functions)
{
    ((__typeof__(GOMP_parallel) *)functions[0])(nothing, NULL, 2, 0);
}

static void read_counter_twice(void *const *functions)
{
    for (int i = 0; i < 2 && functions[0]; i++) {
#ifdef __x86_64__
        __asm__ volatile("rdtsc" ::: "rax", "rdx");
#else
        __asm__ volatile("mrs x9, cntvct_el0" ::: "x9");
#endif
    }
}

static int compare_doubles(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median(double *values)
{
    qsort(values, ROUNDS, sizeof *values, compare_doubles);
    return values[ROUNDS / 2];
}

static double time_ns(void (*step)(void *const *), void *const *functions)
{
    double start = now();

    for (int i = 0; i < REPEATS; i++)
        step(functions);
    return (now() - start) * 1e9 / REPEATS;
}

/* Prints the name, the bare time and the added time, in ns. */
static void compare(const char *name, void (*step)(void *const *), void *const *bare, void *const *wrapped)
{
    double base[ROUNDS], added[ROUNDS];

    for (int i = 0; i < ROUNDS; i++) {
        base[i] = time_ns(step, bare);
        added[i] = time_ns(step, wrapped) - base[i];
    }
    if (rank == 0)
        printf("cost %s %.1f %.1f\n", name, median(base), median(added));
}

#define BARE(name) unwrapped("PMPI_Get_version", "P" #name)
#define COMPARE(name, step) compare(#name, step, (void *[]){ BARE(name) }, (void *[]){ name })

static long long number_in(const char *path, const char *label)
{
    char line[256];
    long long number = -1;
    FILE *file = fopen(path, "r");

    while (file && number < 0 && fgets(line, sizeof line, file))
        if (strncmp(line, label, strlen(label)) == 0)
            number = strtoll(line + strlen(label), NULL, 10);
    if (file)
        fclose(file);
    return number;
}

/* The monitor that watches this rank, as /proc/PID; empty if there is none. */
static void find_monitor(char *directory, size_t size)
{
    char command[256];

    snprintf(command, sizeof command,
             "for pid in $(pgrep -x rankscope-monit); do ls -l /proc/$pid/fd | grep -q ' /proc/%d$' && "
             "printf /proc/$pid; done",
             getpid());
    FILE *found = popen(command, "r");
    if (!found || !fgets(directory, (int)size, found))
        directory[0] = '\0';
    if (found)
        pclose(found);
}

/* Prints the monitor's CPU time in ms at the end of the first second and of each half of the rest, and its
 * peak memory in KiB. */
static void background(double seconds)
{
    char directory[32], status[64];
    double cpu_ms[3];
    clockid_t clock;

    if (rank != 0) {
        rest(1 + seconds);
        return;
    }
    double start = now();
    find_monitor(directory, sizeof directory);
    if (!directory[0]
        || clock_getcpuclockid((pid_t)strtol(directory + strlen("/proc/"), NULL, 10), &clock) != 0)
        return;
    for (int i = 0; i < 3; i++) {
        struct timespec used;

        rest(start + 1 + i * seconds / 2 - now());
        clock_gettime(clock, &used);
        cpu_ms[i] = (double)used.tv_sec * 1e3 + (double)used.tv_nsec / 1e6;
    }
    snprintf(status, sizeof status, "%s/status", directory);
    printf("cost %.3f %.3f %.3f %lld\n", cpu_ms[0], cpu_ms[1], cpu_ms[2], number_in(status, "VmHWM:"));
}

int main(int argc, char **argv)
{
    long long amount = (long long)first_number(argc - 1, argv + 1, 1);

    MPI_Init(&argc, &argv);
    rank = rank_in(MPI_COMM_WORLD);
    if (has_word(argc, argv, "calls")) {
        compare("floor", read_counter_twice, (void *[]){ NULL }, (void *[]){ &rank });
        COMPARE(MPI_Iprobe, probe);
        COMPARE(MPI_Send, send_to_nobody);
        COMPARE(MPI_Allreduce, reduce_alone);
    }
    if (has_word(argc, argv, "pingpong"))
        compare("ping-pong", round_trip, (void *[]){ BARE(MPI_Send), BARE(MPI_Recv) },
                (void *[]){ MPI_Send, MPI_Recv });
    if (has_word(argc, argv, "openmp"))
        compare("region", empty_region, (void *[]){ unwrapped("omp_get_wtick", "GOMP_parallel") },
                (void *[]){ GOMP_parallel });
    if (has_word(argc, argv, "background"))
        background((double)amount);
    for (long long i = 0; i < amount && has_word(argc, argv, "memory"); i++)
        send_to_nobody((void *[]){ MPI_Send });
    MPI_Finalize();
    if (has_word(argc, argv, "memory"))
        printf("cost %lld %lld\n", number_in("/proc/self/status", "VmHWM:"),
               number_in("/proc/self/status", "VmPeak:"));
    return 0;
}
