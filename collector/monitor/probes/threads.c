/* What the kernel says about a rank's threads. */
#include "collector/monitor/counters/counting.h"
#include "collector/monitor/member.h"
#include "collector/shared/procfs.h"

#include <dirent.h>
#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Between writes, threads are sampled only in case the rank dies: this long apart for each thread, and no
 * more often than this many times in the run so far. */
#define TICK_PER_THREAD_NS (50 * NS_PER_MS)
enum { TICKS_PER_RUN = 20 };

/* A thread this young is most likely about to announce itself. */
#define NEWBORN_NS (50 * NS_PER_MS)

#define SHORTEST_WEIGHED_NS (10 * NS_PER_MS)
enum { FEW_WORKERS = 8 };

static size_t read_task_file(const struct member *member, int64_t tid, const char *name, char *text,
                             size_t size)
{
    char path[64];

    snprintf(path, sizeof path, "task/%lld/%s", (long long)tid, name);
    return read_text_at(member->directory, path, text, size);
}

/* False, with nothing changed, if the thread is gone. */
static bool read_times(const struct member *member, int64_t tid, struct usage *usage)
{
    char text[1024], *after_cpu_time;

    /* A kernel that keeps no such statistics lacks the file, or writes zeros. */
    if (read_task_file(member, tid, "schedstat", text, sizeof text) && strcmp(text, "0 0 0\n") != 0) {
        usage->cpu_ns = strtoll(text, &after_cpu_time, 10);
        usage->wait_ns = strtoll(after_cpu_time, NULL, 10);
        return true;
    }
    if (!read_task_file(member, tid, "stat", text, sizeof text))
        return false;
    usage->cpu_ns = stat_cpu_ns(text, STAT_USER_TICKS);
    return true;
}

static void read_details(const struct member *member, struct seen_thread *thread)
{
    char text[4096];

    if (read_task_file(member, thread->tid, "stat", text, sizeof text)) {
        stat_name(text, thread->name);
        cpu_mask_set(&thread->seen, stat_number(text, STAT_CPU));
        if (thread->start_is_late)
            thread->started_ns = thread->tid == member->pid
                                     ? member->started_ns
                                     : within(stat_started_ns(text), member->started_ns, member->seen.ns);
        thread->start_is_late = false;
    }
    if (read_task_file(member, thread->tid, "sched", text, sizeof text)) {
        thread->usage.migrations = labelled_number(text, "se.nr_migrations ");
        thread->usage.voluntary_switches = labelled_number(text, "nr_voluntary_switches ");
        thread->usage.forced_switches = labelled_number(text, "nr_involuntary_switches ");
    }
    thread->detailed_cpu_ns = thread->usage.cpu_ns;
}

/* The kernel's times lag while a thread runs or queues, so its idleness is never taken to fall. */
static void weigh(struct seen_thread *thread)
{
    const int64_t length_ns =
        thread->seen_ns - (thread->weighed_ns ? thread->weighed_ns : thread->started_ns);
    const int64_t idle_ns = thread->seen_ns - thread->started_ns - thread->usage.cpu_ns
                            - within(thread->usage.wait_ns, 0, RUN_MAX_NS);
    const int64_t more_ns = within(idle_ns - thread->idle_ns, 0, RUN_MAX_NS);

    if (length_ns < SHORTEST_WEIGHED_NS || thread->start_is_late)
        return;
    thread->busy_share = more_ns < length_ns ? 1 - (double)more_ns / (double)length_ns : 0;
    thread->idle_ns += more_ns;
    thread->weighed_ns = thread->seen_ns;
}

static bool sample(const struct member *member, struct seen_thread *thread, enum depth depth)
{
    if (!read_times(member, thread->tid, &thread->usage))
        return false;
    thread->seen_ns = member->seen.ns;
    weigh(thread);
    if (depth != DEPTH_FULL && thread->name[0])
        return true;
    if (thread->usage.cpu_ns != thread->detailed_cpu_ns
        || !thread->name[0]) /* most helpers sleep throughout */
        read_details(member, thread);
    sched_getaffinity((pid_t)thread->tid, sizeof thread->affinity, (cpu_set_t *)&thread->affinity);
    return true;
}

/* The thread has summed up itself, but for what only /proc has. An earlier sample of that would be too low.
 */
static void take_last_look(const struct member *member, struct seen_thread *thread)
{
    struct seen_thread looked = *thread;

    looked.usage.wait_ns = looked.usage.migrations = UNKNOWN;
    if (read_times(member, thread->tid, &looked.usage))
        read_details(member, &looked);
    thread->usage.wait_ns = looked.usage.wait_ns;
    thread->usage.migrations = looked.usage.migrations;
    thread->started_ns = looked.started_ns < thread->started_ns ? looked.started_ns : thread->started_ns;
    thread->needs_last_look = false;
}

static bool is_listed(const struct thread_list *list, int64_t tid, int64_t now_ns)
{
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i].tid == tid
            && (list->items[i].ended_ns == UNKNOWN || list->items[i].ended_ns > now_ns - NS_PER_S))
            return true;
    return false;
}

/* Finds threads that did not come through pthread_create: C11's, timers', those of private namespaces. */
static void discover(struct member *member)
{
    struct thread_list *list = &member->threads;
    int fd = openat(member->directory, "task", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    DIR *tasks = fd < 0 ? NULL : fdopendir(fd);

    for (const struct dirent *task; tasks && (task = readdir(tasks)) != NULL;) {
        int64_t tid = labelled_number(task->d_name, "");
        struct seen_thread *found =
            tid == UNKNOWN || is_listed(list, tid, member->seen.ns) ? NULL : threads_add(list, tid);

        if (!found)
            continue;
        found->start_is_late = true;
        if (!sample(member, found, DEPTH_FULL) || found->start_is_late
            || (tid != member->pid && member->seen.ns - found->started_ns < NEWBORN_NS))
            list->count--;
    }
    if (tasks)
        closedir(tasks);
    else if (fd >= 0)
        close(fd);
}

static bool tick_is_due(const struct member *member)
{
    const struct thread_list *list = &member->threads;
    int64_t since_ns = member->seen.ns - list->surveyed_ns, living = 0;

    for (size_t i = 0; i < list->count; i++)
        living += list->items[i].ended_ns == UNKNOWN;
    return since_ns >= living * TICK_PER_THREAD_NS
           && since_ns >= (member->seen.ns - member->started_ns) / TICKS_PER_RUN;
}

static void attach_counters(struct member *member, bool main_only)
{
    struct thread_list *list = &member->threads;

    for (struct seen_thread *thread = list->items; thread < list->items + list->count; thread++) {
        if (thread->was_offered_counters || thread->ended_ns != UNKNOWN
            || (main_only && thread->role != ROLE_MAIN))
            continue;
        thread->was_offered_counters = true;
        thread->counter_set = list->counter_sets < MAX_COUNTER_SETS ? counting_attach(thread->tid) : -1;
        list->counter_sets += thread->counter_set >= 0;
        STORE(member->block->answers.wants_threads, thread->counter_set >= 0);
    }
}

void threads_survey(struct member *member, enum depth depth)
{
    struct thread_list *list = &member->threads;

    if (depth == DEPTH_TICK && !tick_is_due(member))
        return;
    threads_read_table(member);
    for (struct seen_thread *thread = list->items; thread < list->items + list->count; thread++) {
        const bool was_going = thread->needs_last_look || thread->ended_ns == UNKNOWN;

        if (thread->needs_last_look)
            take_last_look(member, thread);
        else if (was_going && depth != DEPTH_ASKED && !sample(member, thread, depth) && thread->slot < 0
                 && !member->has_died)
            thread->ended_ns = thread->seen_ns;
        if (was_going && (depth == DEPTH_FULL || thread->ended_ns != UNKNOWN))
            counting_read(thread->counter_set, thread->counts);
    }
    if (depth == DEPTH_FULL && !member->has_died)
        discover(member);
    if (depth != DEPTH_ASKED)
        list->surveyed_ns = member->seen.ns;
    if (list->baseline_ns && member->stage < STAGE_CLOSED && !member->has_died)
        attach_counters(member, false);
}

static bool is_worker(const struct seen_thread *thread)
{
    return thread->ended_ns == UNKNOWN && (thread->role == ROLE_OTHER || thread->meter > 1);
}

void threads_sample_workers(struct member *member)
{
    struct thread_list *list = &member->threads;
    size_t workers = 0, callers = 0;

    threads_read_table(member);
    for (size_t i = 0; i < list->count; i++)
        workers += is_worker(&list->items[i]);
    for (struct seen_thread *thread = list->items; thread < list->items + list->count; thread++) {
        const bool wanted =
            thread->role == ROLE_MAIN
                ? LOAD(member->block->rank.meters_used) > 1
                : is_worker(thread)
                      && (workers <= FEW_WORKERS || (thread->meter && ++callers <= FEW_WORKERS));

        if (wanted && thread->ended_ns == UNKNOWN && thread->seen_ns != member->seen.ns)
            sample(member, thread, DEPTH_TICK);
    }
}

void threads_open_window(struct member *member)
{
    struct thread_list *list = &member->threads;

    counting_start(LOAD(member->block->rank.uses_papi));
    threads_survey(member, DEPTH_FULL);
    for (size_t i = 0; i < list->count; i++)
        list->items[i].before_window = list->items[i].usage;
    attach_counters(member, true); /* the main thread comes first, as sets can run out */
    attach_counters(member, false);
    list->baseline_ns = clock_ns(CLOCK_MONOTONIC);
}
