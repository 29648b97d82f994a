#include "cli/launch/supervise.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STATUS_CANNOT_RUN = 126, STATUS_NOT_FOUND = 127, STATUS_SIGNAL_BASE = 128 };

static const int passed_on[] = {
    SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM, SIGXCPU, SIGURG
};

/* How this process found its signals, which is how its children get them. */
static struct {
    bool taken;
    sigset_t awaited, mask;
    void (*on_child)(int);
    int interruption;
} signals;

/* They stay blocked for good, and wait_for() takes them one by one. */
static void take_signals(void)
{
    if (signals.taken)
        return;
    signals.taken = true;
    sigemptyset(&signals.awaited);
    sigaddset(&signals.awaited, SIGCHLD);
    for (size_t i = 0; i < sizeof passed_on / sizeof *passed_on; i++)
        sigaddset(&signals.awaited, passed_on[i]);
    sigprocmask(SIG_BLOCK, &signals.awaited, &signals.mask);
    signals.on_child = signal(SIGCHLD, SIG_DFL); /* were it ignored, the status would be lost */
}

static pid_t start_child(void)
{
    take_signals();
    pid_t child = fork();

    if (child == 0) {
        prctl(PR_SET_PDEATHSIG,
              SIGTERM); /* a SIGKILL cannot be passed on, but must not leave the job running */
        signal(SIGCHLD, signals.on_child);
        sigprocmask(SIG_SETMASK, &signals.mask, NULL);
    }
    return child;
}

/* A terminal signals the whole process group, job included, and mpirun and srun take a second Ctrl-C as
 * an order to stop without cleaning up. Only a hang-up goes to the session's leader alone. */
static bool job_has_it_too(const siginfo_t *info, pid_t child)
{
    return info->si_code == SI_KERNEL && getpgid(child) == getpgrp()
           && (info->si_signo == SIGINT || info->si_signo == SIGQUIT
               || (info->si_signo == SIGHUP && getsid(0) != getpid()));
}

static int wait_for(pid_t child)
{
    int ending = 0;

    while (waitpid(child, &ending, WNOHANG) == 0) {
        siginfo_t info;

        if (sigwaitinfo(&signals.awaited, &info) <= 0 || info.si_signo == SIGCHLD || info.si_pid == child)
            continue;
        if (info.si_signo == SIGINT || info.si_signo == SIGTERM || info.si_signo == SIGHUP
            || info.si_signo == SIGQUIT)
            signals.interruption = info.si_signo;
        if (!job_has_it_too(&info, child))
            kill(child, info.si_signo);
    }
    return ending;
}

int supervise_interruption(void)
{
    return signals.interruption;
}

int supervise_become(char *const *words, struct error *err)
{
    execvp(words[0], words);
    int cause = errno;

    if (cause == ENOENT && !strchr(words[0], '/'))
        error_set(err, "%s: command not found%s", words[0],
                  access(words[0], X_OK) == 0 ? "; put ./ before it" : "");
    else
        error_set(err, "cannot run %s: %s", words[0], strerror(cause));
    return cause == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN;
}

int supervise_job(char *const *words, int *ending, struct error *err)
{
    int failure[2]; /* carries the message; a successful exec closes it unwritten */
    pid_t child = pipe2(failure, O_CLOEXEC) < 0 ? -1 : start_child();

    if (child == 0) {
        int status = supervise_become(words, err);
        _exit(write(failure[1], err->text, strlen(err->text) + 1) < 0 ? STATUS_CANNOT_RUN : status);
    }
    if (child < 0) {
        *ending = W_EXITCODE(STATUS_CANNOT_RUN, 0);
        return error_set(err, "cannot start %s: %s", words[0], strerror(errno));
    }
    close(failure[1]);
    bool failed = read(failure[0], err->text, sizeof err->text) > 0;
    close(failure[0]);
    *ending = wait_for(child);
    return failed ? -1 : 0;
}

void supervise_afterwards(void (*report)(const struct launch *launch, int ending),
                          const struct launch *launch, int ending)
{
    pid_t child = start_child();

    if (child == 0) {
        report(launch, ending);
        fflush(stderr);
        _exit(0);
    }
    if (child > 0)
        wait_for(child);
}

/* A shell leaves a loop on Ctrl-C only if the command died of it. */
int supervise_exit_as(int ending)
{
    sigset_t fatal;

    if (!WIFSIGNALED(ending))
        return WEXITSTATUS(ending);
    prctl(PR_SET_DUMPABLE, 0); /* our core file would replace the job's */
    signal(WTERMSIG(ending), SIG_DFL);
    sigemptyset(&fatal);
    sigaddset(&fatal, WTERMSIG(ending));
    sigprocmask(SIG_UNBLOCK, &fatal, NULL);
    raise(WTERMSIG(ending));
    return STATUS_SIGNAL_BASE + WTERMSIG(ending);
}
