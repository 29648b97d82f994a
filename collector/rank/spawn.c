#include "collector/rank/spawn.h"

#include "collector/shared/meeting.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <gnu/libc-version.h>
#include <limits.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#pragma weak gnu_get_libc_version /* musl lacks it */

/* The monitor and its threads count against `ulimit -u`. Below this, the program may need every one. */
enum { LEAST_PROCESS_LIMIT = 256 };
enum { STACK_BYTES = 32 * 1024, CLOSED_BY_KEEPER = 4096 };

struct start {
    int listener;
    char **environment;
    bool keeps; /* the go-between stays, as the monitor's parent */
    int failure;
};

static char path[PATH_MAX + 64];
static _Alignas(64) char stacks[2][STACK_BYTES];

/* The loader may have been given a relative path, and the program may change directory before MPI_Init. */
__attribute__((constructor)) static void find_monitor(void)
{
    Dl_info self;

    if (!path[0] && dladdr(path, &self) && realpath(self.dli_fname, path))
        strcpy(basename(path), "rankscope/" MONITOR_NAME);
}

const char *spawn_monitor_path(void)
{
    find_monitor();
    return path;
}

/* These two run in the rank's memory, so they make raw system calls: another tool may wrap libc's. */
static int become_monitor(void *argument)
{
    struct start *start = argument;
    char *words[] = { path, NULL };

    syscall(SYS_setsid); /* launchers signal a rank's whole process group */
    if (start->listener == MONITOR_LISTENER)
        syscall(SYS_fcntl, MONITOR_LISTENER, F_SETFD, 0);
    else
        syscall(SYS_dup3, start->listener, MONITOR_LISTENER, 0);
    /* A launcher waits until its pipes are closed. The monitor closes the rest itself. */
    for (int fd = 0; fd < MONITOR_LISTENER; fd++)
        syscall(SYS_close, fd);
    syscall(SYS_execve, path, words, start->environment);
    start->failure = errno;
    return 1;
}

/* It has no exit signal, so wait() does not see it. When it ends, the monitor passes to init. */
static int go_between(void *argument)
{
    struct start *start = argument;
    int monitor = clone(become_monitor, stacks[1] + STACK_BYTES, CLONE_VM | CLONE_VFORK | SIGCHLD, start);

    if (monitor < 0)
        return errno;
    for (int fd = 0; start->keeps && fd < CLOSED_BY_KEEPER; fd++)
        syscall(SYS_close, fd);
    if (start->failure || start->keeps)
        syscall(SYS_wait4, monitor, NULL, 0, NULL);
    return start->failure;
}

/* Sharing the rank's memory saves copying its page tables. But an old glibc's clone() overwrites the thread
 * id that it keeps there, which would break the rank's mutexes and pthread_kill() (its bug 19957). */
static int sharing_flags(void)
{
    const bool is_old = gnu_get_libc_version && strverscmp(gnu_get_libc_version(), "2.25") < 0;

    return is_old ? CLONE_VFORK : CLONE_VM | CLONE_VFORK;
}

/* Returns 0 or an errno. A rank that is itself init, as in some containers, would inherit the monitor. */
static int run_go_between(struct start *start)
{
    sigset_t all, before;
    int reaper = 0, status = 0;

    start->keeps = getpid() == 1;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    prctl(PR_GET_CHILD_SUBREAPER, &reaper, 0, 0, 0);
    if (reaper)
        prctl(PR_SET_CHILD_SUBREAPER, 0, 0, 0, 0);
    int child = clone(go_between, stacks[0] + STACK_BYTES, start->keeps ? 0 : sharing_flags(), start);
    int cause = child < 0 ? errno : 0;
    if (child > 0 && !start->keeps && waitpid(child, &status, (int)__WCLONE) == child && WIFEXITED(status))
        cause = WEXITSTATUS(status);
    if (reaper)
        prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return cause;
}

/* Borrows the entries. The preload would bring every other tool into the monitor too. */
static char **environment_without_preload(void)
{
    size_t count = 0, kept = 0;

    while (environ && environ[count])
        count++;
    char **copy = calloc(count + 1, sizeof *copy);
    for (size_t i = 0; copy && i < count; i++)
        if (strncmp(environ[i], "LD_PRELOAD=", 11) != 0 && strncmp(environ[i], "LD_AUDIT=", 9) != 0)
            copy[kept++] = environ[i];
    return copy;
}

int spawn_monitor(int listener, struct error *err)
{
    struct rlimit processes;

    if (getrlimit(RLIMIT_NPROC, &processes) == 0 && processes.rlim_cur < LEAST_PROCESS_LIMIT)
        return error_set(err, "the limit on processes (ulimit -u) is below %d, and is left to the program",
                         LEAST_PROCESS_LIMIT);
    struct start start = { .listener = listener, .environment = environment_without_preload() };
    int cause = !start.environment                       ? ENOMEM
                : access(spawn_monitor_path(), X_OK) < 0 ? errno
                                                         : run_go_between(&start);
    free(start.environment);
    return cause ? error_set(err, "cannot start %s: %s", path, strerror(cause)) : 0;
}
