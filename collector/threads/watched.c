#include "collector/threads/watched.h"

#include "collector/base/procfs.h"

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>

void watched_init(struct watched *thread, enum thread_role role)
{
    *thread =
        (struct watched){ .tid = UNKNOWN, .folded = 1, .role = role, .counter_set = -1, .ended_ns = UNKNOWN };
    thread->started_ns = thread->seen_ns = clock_ns(CLOCK_MONOTONIC);
}

void watched_note_cpu(struct watched *thread, int64_t cpu)
{
    if (cpu >= 0 && cpu < MASK_CPUS)
        thread->seen.words[cpu / 64] |= 1UL << cpu % 64;
}

/* What pthread_getcpuclockid() gives, from a tid: MAKE_THREAD_CPUCLOCK in the kernel's posix-timers.h. */
static clockid_t cpu_clock(int64_t tid)
{
    return (clockid_t)(~(uint32_t)tid << 3 | 6);
}

static size_t read_task_file(int64_t tid, const char *name, char *text, size_t size)
{
    char path[64];

    snprintf(path, sizeof path, "/proc/self/task/%lld/%s", (long long)tid, name);
    return read_text(path, text, size);
}

void watched_find_start(struct watched *thread, int64_t tid)
{
    char stat[1024];

    thread->tid = tid;
    read_task_file(tid, "stat", stat, sizeof stat);
    thread->started_ns = stat_started_ns(stat);
}

static void read_scheduling(struct watched *thread)
{
    char text[3072], *after_cpu_time = text; /* small: this also runs on the program's own stacks */
    struct usage *usage = &thread->usage;

    if (read_task_file(thread->tid, "stat", text, sizeof text)) {
        stat_name(text, thread->name);
        watched_note_cpu(thread, stat_number(text, STAT_CPU));
    }
    /* A kernel that keeps no such statistics writes zeros. */
    read_task_file(thread->tid, "schedstat", text, sizeof text);
    bool kept = text[0] && strcmp(text, "0 0 0\n") != 0 && strtoll(text, &after_cpu_time, 10) >= 0;
    usage->wait_ns = kept ? strtoll(after_cpu_time, NULL, 10) : UNKNOWN;

    read_task_file(thread->tid, "sched", text, sizeof text);
    usage->migrations = labelled_number(text, "se.nr_migrations ");
    usage->voluntary_switches = labelled_number(text, "nr_voluntary_switches ");
    usage->forced_switches = labelled_number(text, "nr_involuntary_switches ");
}

static void read_affinity(struct watched *thread)
{
    sched_getaffinity((pid_t)thread->tid, sizeof thread->affinity, (cpu_set_t *)&thread->affinity);
}

bool watched_sample(struct watched *thread)
{
    int64_t cpu_ns = clock_ns(cpu_clock(thread->tid));

    if (cpu_ns == UNKNOWN)
        return false;
    if (cpu_ns != thread->usage.cpu_ns) /* most helper threads sleep throughout */
        read_scheduling(thread);
    read_affinity(thread);
    thread->usage.cpu_ns = cpu_ns;
    thread->seen_ns = clock_ns(CLOCK_MONOTONIC);
    return true;
}

void watched_sample_briefly(struct watched *self)
{
    struct rusage usage;

    getrusage(RUSAGE_THREAD, &usage);
    prctl(PR_GET_NAME, self->name);
    read_affinity(self);
    watched_note_cpu(self, sched_getcpu());
    self->usage = (struct usage){ clock_ns(CLOCK_THREAD_CPUTIME_ID), UNKNOWN, UNKNOWN, usage.ru_nvcsw,
                                  usage.ru_nivcsw };
    self->seen_ns = clock_ns(CLOCK_MONOTONIC);
}

/* Adds or, with a sign of -1, takes away. */
static struct usage combine(struct usage a, struct usage b, int sign)
{
#define FIELD(name) \
    (a.name == UNKNOWN || b.name == UNKNOWN || a.name + sign * b.name < 0 ? UNKNOWN : a.name + sign * b.name)
    return (struct usage){ FIELD(cpu_ns), FIELD(wait_ns), FIELD(migrations), FIELD(voluntary_switches),
                           FIELD(forced_switches) };
#undef FIELD
}

struct usage watched_in_window(const struct watched *thread)
{
    return combine(thread->usage, thread->before_window, -1);
}

uint64_t watched_mpi_ticks(const struct watched *thread, uint64_t now)
{
    return thread->mpi_ticks + (thread->meter ? stopwatch_read(&thread->meter->mpi, now) : 0);
}

uint64_t watched_omp_ticks(const struct watched *thread, uint64_t now)
{
    return stopwatch_read(&thread->omp_work, meter_useful_clock(thread->meter, now));
}

void watched_fold(struct watched *sum, const struct watched *thread, uint64_t now)
{
    if (sum->folded == 0 || thread->started_ns < sum->started_ns)
        sum->started_ns = thread->started_ns;
    if (sum->folded == 0
        || (sum->ended_ns != UNKNOWN && (thread->ended_ns == UNKNOWN || thread->ended_ns > sum->ended_ns)))
        sum->ended_ns = thread->ended_ns;
    sum->folded += thread->folded;
    sum->usage = combine(sum->usage, thread->usage, 1);
    sum->before_window = combine(sum->before_window, thread->before_window, 1);
    sum->mpi_ticks += watched_mpi_ticks(thread, now);
    sum->omp_work.word += 2 * watched_omp_ticks(thread, now);
    sum->in_team = sum->in_team || LOAD(thread->in_team);
    for (size_t i = 0; i < MASK_CPUS / 64; i++) {
        sum->affinity.words[i] |= thread->affinity.words[i];
        sum->seen.words[i] |= thread->seen.words[i];
    }
}
