/* Does what a profiler could get wrong, and prints what it finds. The output must not depend on us. */
#include "samples/sample.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

static jmp_buf escape;

static void print_handlers(void)
{
    for (int number = 1; number < SIGRTMIN; number++) {
        struct sigaction action;
        if (sigaction(number, NULL, &action) == 0 && action.sa_handler != SIG_DFL)
            printf("signal %d is handled or ignored\n", number);
    }
}

static void children(void)
{
    int status = 0;

    fflush(stdout);
    if (fork() == 0)
        exit(5); /* with exit handlers, ours too */
    wait(&status);
    printf("fork: %d\n", WEXITSTATUS(status));
    fflush(stdout);
    if (fork() == 0) {
        execlp("echo", "echo", "exec", NULL);
        _exit(1);
    }
    wait(&status);
    printf("system: %d\n", WEXITSTATUS(system("exit 6")));
}

/* NOLINTNEXTLINE(readability-non-const-parameter): MPI fixes the type */
static void jump_out(MPI_Comm *comm, int *code, ...)
{
    (void)comm, (void)code;
    longjmp(escape, 1);
}

static void escape_from_a_call(void)
{
    MPI_Errhandler handler;
    MPI_Comm comm;

    MPI_Comm_dup(MPI_COMM_SELF, &comm);
    MPI_Comm_create_errhandler(jump_out, &handler);
    MPI_Comm_set_errhandler(comm, handler);
    if (!setjmp(escape))
        MPI_Send(&handler, 1, MPI_BYTE, 99, 0, comm);
    puts("escaped");
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    if (chdir("/") != 0)
        return 1;
    if (rank_in(MPI_COMM_WORLD) == 0) {
        print_handlers();
        children();
        escape_from_a_call();
        dlerror();
        errno = EDOM;
        MPI_Barrier(MPI_COMM_SELF);
        printf("errno: %d, loader: %s\n", errno, dlerror() ? "error" : "quiet");
    }
    rest(0.5);
    MPI_Barrier(MPI_COMM_WORLD);
    return MPI_Finalize();
}
