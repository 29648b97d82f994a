#include "collector/monitor/probes/census.h"

#include "base/numbers.h"
#include "collector/shared/clock.h"
#include "collector/shared/procfs.h"

#include <dirent.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { KEPT_BIRTHS = 8192, MAX_PIDS_TRIED = 512 };
#define SHORTEST_GAP_NS (40 * NS_PER_MS)

static struct {
    pthread_mutex_t lock;
    int64_t first_pid, last_pid; /* those after the first and up to the last have been looked at */
    int64_t taken_ns;
    uint64_t count;
    struct birth births[KEPT_BIRTHS];
} census = { .lock = PTHREAD_MUTEX_INITIALIZER };

static void look_at(int64_t pid)
{
    char stat[1024];

    /* A thread has a pid too, but no exit signal. */
    if (pid != getpid() && read_process_file(pid, "stat", stat, sizeof stat)
        && stat_number(stat, STAT_EXIT_SIGNAL) > 0)
        census.births[census.count++ % KEPT_BIRTHS] =
            (struct birth){ (int32_t)pid, (int32_t)stat_number(stat, STAT_PARENT),
                            stat_number(stat, STAT_START_TICKS) };
}

/* The pids after `from`, up to `to`. */
static void look_between(int64_t from, int64_t to)
{
    DIR *all = to - from > MAX_PIDS_TRIED ? opendir("/proc") : NULL;

    for (int64_t pid = from + 1; to - from <= MAX_PIDS_TRIED && pid <= to; pid++)
        look_at(pid);
    for (const struct dirent *entry; all && (entry = readdir(all)) != NULL;) {
        int64_t pid = labelled_number(entry->d_name, "");
        if (pid > from && pid <= to)
            look_at(pid);
    }
    if (all)
        closedir(all);
}

static void update(void)
{
    char text[128];

    read_text("/proc/loadavg", text, sizeof text); /* it ends in the newest pid */
    const char *last = strrchr(text, ' ');
    int64_t newest = last ? strtoll(last, NULL, 10) : census.last_pid;
    if (newest < census.last_pid) { /* the pids have wrapped around */
        look_between(census.last_pid, INT32_MAX);
        census.first_pid = census.last_pid = 0;
    }
    look_between(census.last_pid, newest);
    census.last_pid = newest;
}

void census_read(int64_t ancestor, uint64_t *cursor, void (*hear)(void *listener, struct birth birth),
                 void *listener)
{
    const int64_t now_ns = clock_ns(CLOCK_MONOTONIC);

    pthread_mutex_lock(&census.lock);
    if (!census.taken_ns)
        census.first_pid = census.last_pid = ancestor;
    if (ancestor < census.first_pid) {
        look_between(ancestor, census.first_pid);
        census.first_pid = ancestor;
    }
    if (now_ns - census.taken_ns >= SHORTEST_GAP_NS) {
        census.taken_ns = now_ns;
        update();
    }
    if (census.count - *cursor > KEPT_BIRTHS)
        *cursor = census.count - KEPT_BIRTHS;
    for (; *cursor < census.count; ++*cursor)
        hear(listener, census.births[*cursor % KEPT_BIRTHS]);
    pthread_mutex_unlock(&census.lock);
}
