/* whole_life WHEN MIB SECONDS: holds that much memory and a core for that long, where the window between
 * MPI_Init and MPI_Finalize does not show it. WHEN is "before" (each rank), "child" (a child of each rank) or
 * "after" (rank 0). Each rank prints the CPU seconds that it and its child took. */
#include "samples/sample.h"

#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static void hold(char **argv)
{
    const size_t bytes = strtoul(argv[2], NULL, 10) << 20;
    static char *volatile block; /* so that the compiler keeps the writes */

    if ((block = malloc(bytes)) == NULL)
        exit(1);
    memset(block, 1, bytes);
    spin(strtod(argv[3], NULL));
    free(block);
}

static void hold_in_child(char **argv)
{
    int status = 1;

    if (fork() == 0) {
        execl("/proc/self/exe", argv[0], "now", argv[2], argv[3], NULL);
        _exit(1);
    }
    if (wait(&status) < 0 || status != 0)
        exit(1);
}

static double cpu_seconds(int who)
{
    struct rusage usage;

    getrusage(who, &usage);
    return (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec)
           + (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
}

int main(int argc, char **argv)
{
    if (argc != 4)
        return 2;
    if (strcmp(argv[1], "now") == 0 || strcmp(argv[1], "before") == 0)
        hold(argv);
    if (strcmp(argv[1], "now") == 0)
        return 0;
    MPI_Init(&argc, &argv);
    const int rank = rank_in(MPI_COMM_WORLD);
    if (strcmp(argv[1], "child") == 0)
        hold_in_child(argv);
    MPI_Finalize();
    if (strcmp(argv[1], "after") == 0 && rank == 0)
        hold(argv);
    printf("%.3f\n", cpu_seconds(RUSAGE_SELF) + cpu_seconds(RUSAGE_CHILDREN));
    return 0;
}
