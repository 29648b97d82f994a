#include "collector/monitor/output/guard.h"

#include "collector/monitor/node.h"
#include "collector/shared/procfs.h"

#include <semaphore.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

/* A slow file system, or a long merge, keeps the writer running now and then. One call this long is a hang.
 */
#define PATIENCE_NS NS_PER_S
enum { LOOK_US = 100000, STACK_BYTES = 128 * 1024 };

static struct {
    sem_t entered;
    bool started, is_inside;
    clockid_t writer_clock;
    char writer_stat[64];
} guard;

static bool writer_awaits_cpu(void)
{
    char stat[1024];

    read_text(guard.writer_stat, stat, sizeof stat);
    const char *name_end = strrchr(stat, ')');
    return name_end && strncmp(name_end, ") R", 3) == 0;
}

static void tell_ranks(bool stalled)
{
    for (struct member *member = node_members(); member; member = member->next)
        STORE(member->block->answers.stalled, stalled);
}

static void *watch(void *unused)
{
    while (sem_wait(&guard.entered) == 0) {
        int64_t cpu_ns = clock_ns(guard.writer_clock), moved_ns = clock_ns(CLOCK_MONOTONIC);

        while (usleep(LOOK_US) == 0 && LOAD(guard.is_inside)) {
            const int64_t now_ns = clock_ns(CLOCK_MONOTONIC), before_ns = cpu_ns;

            cpu_ns = clock_ns(guard.writer_clock);
            if (cpu_ns != before_ns || writer_awaits_cpu())
                moved_ns = now_ns;
            tell_ranks(now_ns - moved_ns >= PATIENCE_NS);
        }
    }
    return unused;
}

void guard_start(void)
{
    pthread_attr_t attributes;
    pthread_t id;

    sem_init(&guard.entered, 0, 0);
    pthread_getcpuclockid(pthread_self(), &guard.writer_clock);
    snprintf(guard.writer_stat, sizeof guard.writer_stat, "/proc/self/task/%ld/stat", syscall(SYS_gettid));
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    guard.started = pthread_create(&id, &attributes, watch, NULL) == 0;
    pthread_attr_destroy(&attributes);
}

void guard_enter(void)
{
    STORE(guard.is_inside, true);
    if (guard.started)
        sem_post(&guard.entered);
}

void guard_leave(void)
{
    STORE(guard.is_inside, false);
    if (guard.started)
        tell_ranks(false);
}
