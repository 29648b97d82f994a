#include "tests/support/saboteur.h"

#include "collector/shared/meeting.h"
#include "collector/shared/procfs.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#ifdef SECCOMP_USER_NOTIF_FLAG_CONTINUE /* Linux 5.5 */

enum { HUNG_S = 60 };

struct stage {
    struct sabotage *sabotage;
    pid_t ranks[SABOTEUR_RANKS], monitor;
    bool is_under_way[SABOTEUR_RANKS];
    struct pollfd listeners[SABOTEUR_RANKS];
};

#define WATCH(name) BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_##name, 0, 1), BPF_STMT(BPF_RET, SECCOMP_RET_USER_NOTIF)

/* The calls that can fail in real life, but sendmsg(), which hands over the filter's own descriptor. */
static int install_filter(void)
{
    /* clang-format off */
    struct sock_filter filter[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        WATCH(getpgid), WATCH(openat), WATCH(read), WATCH(pread64), WATCH(write), WATCH(pwrite64), WATCH(getdents64),
        WATCH(newfstatat), WATCH(fdatasync), WATCH(fsync), WATCH(ftruncate), WATCH(mkdirat), WATCH(renameat),
        WATCH(unlinkat), WATCH(linkat), WATCH(mmap), WATCH(memfd_create), WATCH(socket), WATCH(bind), WATCH(listen),
        WATCH(connect), WATCH(accept4), WATCH(recvmsg), WATCH(clone), WATCH(clone3), WATCH(execve), WATCH(getcwd),
#ifdef SYS_rename
        WATCH(rename), WATCH(link), WATCH(unlink), WATCH(rmdir), WATCH(mkdir), WATCH(access), WATCH(readlink),
#endif
        BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW),
    };
    /* clang-format on */
    struct sock_fprog program = { sizeof filter / sizeof *filter, filter };

    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    return (int)syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_NEW_LISTENER, &program);
}

static bool start_rank(struct stage *stage, int rank, void (*start)(int rank))
{
    int ends[2];

    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0 || (stage->ranks[rank] = fork()) < 0)
        return false;
    if (stage->ranks[rank] == 0) {
        if (meeting_send(ends[1], install_filter()))
            start(rank);
        _exit(127);
    }
    close(ends[1]);
    stage->listeners[rank] = (struct pollfd){ .fd = meeting_receive(ends[0]), .events = POLLIN };
    close(ends[0]);
    return stage->listeners[rank].fd >= 0;
}

static bool takes_room(const struct seccomp_data *call)
{
#ifdef SYS_rename
    if (call->nr == SYS_rename || call->nr == SYS_link || call->nr == SYS_mkdir)
        return true;
#endif
    return call->nr == SYS_write || call->nr == SYS_pwrite64 || call->nr == SYS_fdatasync
           || call->nr == SYS_fsync || call->nr == SYS_mkdirat || call->nr == SYS_renameat
           || call->nr == SYS_linkat || (call->nr == SYS_openat && call->args[2] & O_CREAT);
}

/* CALL_CLASSES for a call that is the program's own, or that only says something on stderr. */
static enum call_class classify(struct stage *stage, const struct seccomp_notif *call)
{
    char status[1024];

    for (int rank = 0; rank < SABOTEUR_RANKS; rank++) {
        if ((pid_t)call->pid != stage->ranks[rank])
            continue;
        bool counts = stage->is_under_way[rank] && call->data.nr != SYS_write;
        stage->is_under_way[rank] |= call->data.nr == SYS_getpgid;
        return counts ? CALLS_OF_RANKS : CALL_CLASSES;
    }
    read_process_file(call->pid, "status", status, sizeof status);
    if (!strstr(status, "rankscope-")) /* it is still starting the monitor */
        return CALLS_OF_RANKS;
    stage->monitor = (pid_t)labelled_number(status, "Tgid:");
    return takes_room(&call->data) ? CALLS_THAT_WRITE : CALLS_OF_MONITOR;
}

/* Returns the errno to give the call, or 0. */
static int strike(struct stage *stage, enum call_class class)
{
    struct sabotage *sabotage = stage->sabotage;
    const enum fault fault = sabotage->fault;

    if (class == CALL_CLASSES)
        return 0;
    bool now = ++sabotage->seen[class] == sabotage->at && class == sabotage->among;
    sabotage->struck |= now;
    if (now && (fault == FAULT_KILL_RANK || fault == FAULT_KILL_BOTH) && stage->ranks[sabotage->victim] > 0)
        kill(stage->ranks[sabotage->victim], SIGKILL);
    if (now && (fault == FAULT_KILL_MONITOR || fault == FAULT_KILL_BOTH) && stage->monitor > 0)
        kill(stage->monitor, SIGKILL);
    if (fault == FAULT_FULL_DISK)
        return sabotage->struck && class == CALLS_THAT_WRITE ? ENOSPC : 0;
    return now && fault == FAULT_FAIL ? sabotage->cause : 0;
}

static void serve(struct stage *stage, int listener)
{
    struct seccomp_notif call = { 0 };

    if (ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, &call) < 0)
        return;
    int cause = strike(stage, classify(stage, &call));
    struct seccomp_notif_resp answer = { .id = call.id,
                                         .error = -cause,
                                         .flags = cause ? 0 : (uint32_t)SECCOMP_USER_NOTIF_FLAG_CONTINUE };
    ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND, &answer);
}

/* Returns whether any child is left. A pid that has been reaped is no longer ours to kill. */
static bool reap(struct stage *stage)
{
    int status;
    pid_t child;

    while ((child = waitpid(-1, &status, WNOHANG | (int)__WALL)) > 0) {
        stage->monitor = child == stage->monitor ? 0 : stage->monitor;
        for (int rank = 0; rank < SABOTEUR_RANKS; rank++)
            if (child == stage->ranks[rank]) {
                stage->sabotage->statuses[rank] = status;
                stage->ranks[rank] = 0;
            }
    }
    return child == 0;
}

bool sabotage_run(struct sabotage *sabotage, void (*start)(int rank))
{
    struct stage stage = { .sabotage = sabotage };
    const time_t deadline = time(NULL) + HUNG_S;

    prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0);
    for (int rank = 0; rank < SABOTEUR_RANKS; rank++)
        if (!start_rank(&stage, rank, start))
            return false;
    for (bool idle = false; !(idle && !reap(&stage)) && !(sabotage->hung = time(NULL) > deadline);) {
        idle = poll(stage.listeners, SABOTEUR_RANKS, 2) == 0;
        for (struct pollfd *listener = stage.listeners; listener < stage.listeners + SABOTEUR_RANKS;
             listener++) {
            if (listener->revents & POLLIN) {
                serve(&stage, listener->fd);
            } else if (listener->revents) {
                close(listener->fd);
                listener->fd = -1;
            }
        }
    }
    for (int rank = 0; rank < SABOTEUR_RANKS; rank++)
        close(stage.listeners[rank].fd);
    return true;
}

#else

bool sabotage_run(struct sabotage *sabotage, void (*start)(int rank))
{
    (void)sabotage, (void)start;
    return false;
}

#endif
