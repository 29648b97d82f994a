#include "collector/monitor/probes/process.h"

#include "collector/monitor/host/command.h"
#include "collector/monitor/node.h"
#include "collector/shared/procfs.h"
#include "launchers/common/script.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

/* From linux/pidfd.h of 6.15 and linux/sched.h, which the oldest systems that we build on lack. */
struct pidfd_exit_info {
    uint64_t mask, cgroup;
    uint32_t ids[11];
    int32_t exit_code;
};
#define GET_PIDFD_INFO _IOWR(0xFF, 11, struct pidfd_exit_info)
enum { SYSCALL_PIDFD_OPEN = 434, PIDFD_HAS_EXIT = 1 << 3, TASK_IS_EXITING = 4, TASK_IS_KILLED = 0x400 };

/* How long a dying process gets to be reaped, and one that seems alive to start dying. */
enum { REAPED_MS = 1000, STILL_ALIVE_MS = 50 };
enum { SHORT_SLICE_NS = 200000 };

static struct instant origin;

void process_start_clock(bool uses_counter)
{
    clock_uses_counter = uses_counter;
    origin = clock_now();
}

/* From Linux 6.12, a thread that asks for a short time slice runs as soon as it wakes, with no larger share
 * of the CPU. Older kernels ignore the request. */
void process_wake_promptly(void)
{
    struct {
        uint32_t size, policy;
        uint64_t flags;
        int32_t nice;
        uint32_t priority;
        uint64_t slice_ns, deadline_ns, period_ns;
    } attributes = { 0 }; /* struct sched_attr, which glibc lacks before 2.41 */

    if (syscall(SYS_sched_getattr, 0, &attributes, sizeof attributes, 0) < 0
        || attributes.policy != SCHED_OTHER)
        return;
    attributes.slice_ns = SHORT_SLICE_NS;
    syscall(SYS_sched_setattr, 0, &attributes, 0);
}

/* A /proc that was mounted for another pid namespace shows strangers under our ranks' pids. */
static bool proc_is_ours(void)
{
    char stat[64];

    return read_text("/proc/self/stat", stat, sizeof stat) && labelled_number(stat, "") == getpid();
}

void process_open(struct member *member)
{
    static struct run *texts; /* owns the command lines */
    char path[32], stat[1024];

    snprintf(path, sizeof path, "/proc/%lld", (long long)member->pid);
    member->pidfd = (int)syscall(SYSCALL_PIDFD_OPEN, member->pid, 0);
    member->directory = proc_is_ours() ? open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
    member->was_hidden = !read_text_at(member->directory, "stat", stat, sizeof stat);
    if (member->was_hidden)
        return;
    member->row.start_ticks = stat_number(stat, STAT_START_TICKS);
    memory_open(member);
    if (!texts && (texts = run_new()) == NULL)
        return;
    member->command = command_of(texts, member->pid);
    char *script = script_in_command(member->program, member->command);

    member->row.script = run_text(texts, script);
    free(script);
}

void process_note_time(struct member *member)
{
    const struct instant now = clock_now();

    member->ns_per_tick = clock_ns_per_tick(origin, now);
    if (!member->has_died && now.ns > member->seen.ns)
        member->seen = now;
}

static int64_t cpu_ns_of(const struct member *member)
{
    clockid_t clock;

    return member->pid > 0 && clock_getcpuclockid((pid_t)member->pid, &clock) == 0 ? clock_ns(clock)
                                                                                   : UNKNOWN;
}

bool process_is_gone(const struct member *member)
{
    return kill((pid_t)member->pid, 0) < 0 && errno == ESRCH;
}

bool process_sample(struct member *member)
{
    int64_t cpu_ns = cpu_ns_of(member);

    if (cpu_ns != UNKNOWN) {
        member->cpu_ns = cpu_ns;
        member->cpu_seen_ns = member->seen.ns;
    }
    return cpu_ns != UNKNOWN;
}

/* As waitpid() gives it, or UNKNOWN. The pidfd has it once the process is reaped, and /proc until then. */
static int64_t wait_status(const struct member *member, const char *stat)
{
    struct pidfd_exit_info info = { .mask = PIDFD_HAS_EXIT };
    int64_t shown = stat_number(stat, STAT_EXIT_CODE); /* also 0 when we may not see it */

    if (shown > 0)
        return shown;
    return ioctl(member->pidfd, GET_PIDFD_INFO, &info) == 0 && info.mask & PIDFD_HAS_EXIT ? info.exit_code
                                                                                          : UNKNOWN;
}

/* The kernel marks a process with a pending SIGKILL as soon as any fatal signal is sent to it. */
static bool is_doomed(const struct member *member)
{
    char stat[1024];

    return !read_text_at(member->directory, "stat", stat, sizeof stat)
           || stat_number(stat, STAT_FLAGS) & (TASK_IS_EXITING | TASK_IS_KILLED)
           || stat_number(stat, STAT_PENDING_SIGNALS) & 1 << (SIGKILL - 1);
}

static int64_t died_alone(const struct member *member)
{
    int64_t alone = UNKNOWN;

    for (const struct member *other = node_members(); other && alone; other = other->next)
        if (other != member && !LOAD(other->withdrawn))
            alone = !is_doomed(other);
    return alone;
}

void process_read_fate(struct member *member)
{
    char stat[1024];
    int64_t status = UNKNOWN;

    process_note_time(member);
    member->row.died_alone = died_alone(member);
    member->has_died = true;
    process_sample(member);
    for (int waited_ms = 0; waited_ms < REAPED_MS; waited_ms++, usleep(1000)) {
        bool shown = read_text_at(member->directory, "stat", stat, sizeof stat);
        bool dying = shown ? stat_number(stat, STAT_FLAGS) & TASK_IS_EXITING : !process_is_gone(member);

        status = wait_status(member, dying ? stat : "");
        member->was_replaced = shown && !dying && status == UNKNOWN;
        if (status != UNKNOWN || (!dying && (!shown || waited_ms >= STILL_ALIVE_MS)))
            break;
    }
    if (status != UNKNOWN && WIFSIGNALED((int)status))
        member->row.exit_signal = WTERMSIG((int)status);
    else if (status != UNKNOWN)
        member->row.exit_status = WEXITSTATUS((int)status);
}
