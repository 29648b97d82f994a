/* Preloaded beside the collector, fails or kills at the Nth change to the file system by a thread of ours.
 * FAULT_AT is N; FAULT is "fail", "keep-failing" or "kill". It creates FAULT_FIRED when that happens.
 *
 * Our modules have their own libc, so no symbol can be interposed: a seccomp filter hands their system calls
 * to a supervising thread instead. */
#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <signal.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

static int listener = -1;
static char fault[32], fired[4096];
static long fault_at;

static int is_ours(const struct seccomp_notif *call)
{
    char path[64], name[16] = "";

    snprintf(path, sizeof path, "/proc/self/task/%u/comm", call->pid);
    int fd = open(path, O_RDONLY);
    int ours = fd >= 0 && read(fd, name, sizeof name - 1) > 0 && strcmp(name, "rankscope\n") == 0;
    close(fd);
    return ours && !(call->data.nr == SYS_write && call->data.args[0] == STDERR_FILENO);
}

static void *supervise(void *unused)
{
    while (__atomic_load_n(&listener, __ATOMIC_ACQUIRE) < 0)
        usleep(100);
    for (long seen = 0;;) {
        struct seccomp_notif call = { 0 };
        if (ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, &call) < 0)
            continue;
        struct seccomp_notif_resp answer = { .id = call.id, .flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE };
        if (is_ours(&call)
            && (++seen == fault_at || (seen > fault_at && strcmp(fault, "keep-failing") == 0))) {
            close(open(fired, O_WRONLY | O_CREAT, 0600));
            if (strcmp(fault, "kill") == 0)
                kill(getpid(), SIGKILL);
            answer = (struct seccomp_notif_resp){ .id = call.id, .error = -ENOSPC };
        }
        ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND, &answer);
    }
    return unused;
}

#define WATCH(number) BPF_JUMP(BPF_JMP | BPF_JEQ, number, 0, 1), BPF_STMT(BPF_RET, SECCOMP_RET_USER_NOTIF)

__attribute__((constructor)) static void start(void)
{
    struct sock_filter filter[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        WATCH(SYS_write),
        WATCH(SYS_pwrite64),
        WATCH(SYS_fdatasync),
        WATCH(SYS_mkdirat),
        WATCH(SYS_renameat),
        WATCH(SYS_unlinkat),
        WATCH(SYS_linkat),
#ifdef SYS_rename
        WATCH(SYS_rename),
        WATCH(SYS_link),
        WATCH(SYS_unlink),
        WATCH(SYS_rmdir),
#endif
        BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_openat, 0, 3),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args[2])),
        BPF_JUMP(BPF_JMP | BPF_JSET, O_CREAT, 0, 1),
        BPF_STMT(BPF_RET, SECCOMP_RET_USER_NOTIF),
        BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog program = { sizeof filter / sizeof *filter, filter };
    const char *kind = getenv("FAULT"), *at = getenv("FAULT_AT"), *file = getenv("FAULT_FIRED");
    pthread_t supervisor;

    if (!kind || !at || !file)
        return;
    snprintf(fault, sizeof fault, "%s", kind);
    snprintf(fired, sizeof fired, "%s", file);
    fault_at = strtol(at, NULL, 10);
    pthread_create(&supervisor, NULL, supervise, NULL); /* before the filter, which it must not inherit */
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    int fd = (int)syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_NEW_LISTENER, &program);
    if (fd < 0)
        _exit(77);
    __atomic_store_n(&listener, fd, __ATOMIC_RELEASE);
}
