/* limits CASE: runs well bare, but leaves a guest no room. It exits with 0 if it was not harmed. */
#include "samples/sample.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#ifndef TLS_KIB
#define TLS_KIB 1
#endif
static _Thread_local volatile char scratch[TLS_KIB * 1024L];
static volatile sig_atomic_t child_signals;

static void *nothing(void *unused)
{
    return unused;
}

static void one_thread(void)
{
    pthread_t thread;

    if (pthread_create(&thread, NULL, nothing, NULL) == 0)
        pthread_join(thread, NULL);
}

static void *many_threads(void *unused)
{
    for (;;)
        one_thread();
    return unused;
}

static int pass_over(struct dl_phdr_info *info, size_t size, void *unused)
{
    (void)info, (void)size, (void)unused;
    return 0;
}

/* Each child needs the locks that another thread may have held as it was forked. */
static int fork_among_threads(void)
{
    pthread_t thread;
    int status = 0;

    pthread_create(&thread, NULL, many_threads, NULL);
    pthread_create(&thread, NULL, many_threads, NULL);
    for (double end = now() + 3; now() < end && status == 0; wait(&status)) {
        if (fork() == 0) {
            alarm(10);
            one_thread();
            _exit(dl_iterate_phdr(pass_over, NULL));
        }
    }
    return status != 0;
}

/* The first of its files takes the place of stderr. */
static int reuse_descriptors(void)
{
    int files[8], failed = 0;
    char name[32];

    rest(0.2); /* UCX's own thread aborts if it loses its descriptors before it has gone to sleep */
    for (int fd = STDERR_FILENO; fd < 1024; fd++)
        close(fd);
    for (int i = 0; i < 8; i++) {
        snprintf(name, sizeof name, "out%d.txt", i);
        files[i] = open(name, O_WRONLY | O_CREAT | O_TRUNC, 0644);
    }
    rest(0.3);
    for (int i = 0; i < 8; i++)
        failed += write(files[i], "data\n", 5) != 5;
    return failed;
}

static int count_entries(const char *path)
{
    DIR *directory = opendir(path);
    int count = 0;

    while (readdir(directory))
        count++;
    closedir(directory);
    return count;
}

static void count_signal(int number)
{
    (void)number;
    child_signals++;
}

static void print_footprint(void)
{
    printf("threads %d, descriptors %d, SIGCHLD %d, ", count_entries("/proc/self/task"),
           count_entries("/proc/self/fd"), child_signals);
    printf("children: %s\n", waitpid(-1, NULL, WNOHANG) < 0 && errno == ECHILD ? "none" : "some");
}

/* MPI calls a user's function on one stack, which switches to a higher one and calls MPI from there. */
static ucontext_t high, low;

/* NOLINTNEXTLINE(readability-non-const-parameter): MPI fixes the type */
static void yield_within_mpi(MPI_Comm *comm, int *code, ...)
{
    (void)comm, (void)code;
    swapcontext(&low, &high);
}

static void call_from_low_stack(void)
{
    MPI_Send(&low, 1, MPI_BYTE, 99, 0, MPI_COMM_WORLD);
}

static void switch_stacks(void)
{
    static char stack[1 << 18];
    MPI_Errhandler handler;

    MPI_Comm_create_errhandler(yield_within_mpi, &handler);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
    getcontext(&low);
    low.uc_stack = (stack_t){ .ss_sp = stack, .ss_size = sizeof stack };
    low.uc_link = &high;
    makecontext(&low, call_from_low_stack, 0);
    swapcontext(&high, &low);
    MPI_Barrier(MPI_COMM_SELF);
    swapcontext(&high, &low);
    spin(0.3);
}

static void *finalize_later(void *unused)
{
    rest(0.2);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
    return unused;
}

static int finalizes_in_destructor;

__attribute__((destructor)) static void finalize_last(void)
{
    if (finalizes_in_destructor)
        MPI_Finalize();
}

#define IS(name) has_word(argc, argv, name)

int main(int argc, char **argv)
{
    pthread_t thread;
    int failed = 0, provided;

    if (IS("fork-early"))
        return fork_among_threads();
    signal(SIGCHLD, IS("ignores-children") ? SIG_IGN : count_signal);
    prctl(PR_SET_CHILD_SUBREAPER, IS("reaper"), 0, 0, 0);
    MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &provided);
    scratch[argc] = 1;
    MPI_Barrier(MPI_COMM_WORLD);
    if (IS("footprint")) {
        rest(0.3);
        print_footprint();
    }
    if (IS("fork"))
        failed = fork_among_threads();
    if (IS("closefrom"))
        failed = reuse_descriptors();
    if (IS("malloc")) {
        char *volatile block = malloc(800 << 20);
        failed = !block;
        free(block);
    }
    while (IS("no-descriptors") && open("/dev/null", O_RDONLY) >= 0)
        ;
    if (IS("setuid"))
        failed = setuid(65534) != 0;
    if (IS("stacks"))
        switch_stacks();
    if (IS("main-exits") && pthread_create(&thread, NULL, finalize_later, NULL) == 0)
        pthread_exit(NULL);
    if (IS("pause") && puts("paused") >= 0 && fflush(stdout) == 0)
        while (access("go-on", F_OK) < 0)
            rest(0.01);
    if ((finalizes_in_destructor = IS("destructor")) == 0)
        MPI_Finalize();
    if (IS("_exit"))
        _exit(failed);
    return failed;
}
