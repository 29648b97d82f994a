#include "collector/threads/survey.h"

#include "collector/threads/counting.h"
#include "collector/threads/create.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>

/* A thread this young is most likely about to announce itself. */
#define NEWBORN_NS (50 * NS_PER_MS)

static int64_t own_tids[8];
static size_t own_count;

static bool among(const int64_t *tids, size_t count, int64_t tid)
{
    for (size_t i = 0; i < count; i++)
        if (tids[i] == tid)
            return true;
    return false;
}

static bool is_accounted_for(int64_t tid)
{
    for (const struct watched *thread = registry.living; thread; thread = thread->next)
        if (thread->tid == tid)
            return true;
    return among(own_tids, sizeof own_tids / sizeof *own_tids, tid)
           || among(registry.lately_ended, sizeof registry.lately_ended / sizeof *registry.lately_ended, tid);
}

static void discover(int64_t tid, int64_t now_ns)
{
    struct watched found, *kept;

    watched_init(&found, ROLE_OTHER);
    watched_find_start(&found, tid);
    found.discovered = true;
    if (!watched_sample(&found))
        return;
    if (strcmp(found.name, OWN_THREAD_NAME) == 0)
        own_tids[own_count++ % (sizeof own_tids / sizeof *own_tids)] = tid;
    else if (now_ns - found.started_ns > NEWBORN_NS && (kept = malloc(sizeof *kept)) != NULL)
        registry_add(memcpy(kept, &found, sizeof found));
}

/* Finds threads that did not come through pthread_create: C11's, timers', those of private namespaces. */
static void discover_all(void)
{
    DIR *tasks = opendir("/proc/self/task");
    int64_t now_ns = clock_ns(CLOCK_MONOTONIC);
    size_t seen = 0;

    if (!tasks)
        return;
    for (const struct dirent *task; seen++ < MOST_THREAD_ROWS && (task = readdir(tasks)) != NULL;) {
        int64_t tid = strtoll(task->d_name, NULL, 10);
        if (tid > 0 && !is_accounted_for(tid))
            discover(tid, now_ns);
    }
    closedir(tasks);
}

static void sample_all(void)
{
    for (struct watched *thread = registry.living, *next; thread; thread = next) {
        next = thread->next;
        if (!watched_sample(thread) && thread->discovered)
            registry_retire(thread);
    }
    discover_all();
}

static void end_prelude(struct watched *thread)
{
    thread->before_window = thread->usage;
}

void survey_open_window(void)
{
    int state = registry_lock();

    sample_all();
    for (struct watched *thread = registry.ended; thread; thread = thread->next)
        end_prelude(thread);
    for (int role = 0; role < ROLE_COUNT; role++)
        end_prelude(&registry.folded[role]);
    for (struct watched *thread = registry.living; thread; thread = thread->next) {
        end_prelude(thread);
        if (thread->role == ROLE_MAIN)
            thread->counter_set = counting_attach(thread->tid);
    }
    /* Counters take file descriptors, of which we use few: the main thread has had the first. */
    for (struct watched *thread = registry.living; thread; thread = thread->next)
        if (thread->role != ROLE_MAIN)
            thread->counter_set = counting_attach(thread->tid);
    registry.window_open = true;
    registry_unlock(state);
}

static int64_t within(int64_t value, int64_t least, int64_t most)
{
    return value < least ? least : value > most ? most : value;
}

static void fill_row(struct thread_record *row, const struct watched *from, const struct moment *at)
{
    struct usage window = registry.window_open
                              ? watched_in_window(from)
                              : (struct usage){ UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN };
    int64_t age = at->ns - at->process_started_ns;
    int64_t end = from->ended_ns == UNKNOWN ? age : within(from->ended_ns - at->process_started_ns, 0, age);
    int64_t start = within(from->started_ns - at->process_started_ns, 0, end);
    /* Threads run on between the moment and their sampling. */
    int64_t most = from->folded == 1 ? end - start : RUN_MAX_NS;

    *row = (struct thread_record){ .affinity = from->affinity, .seen = from->seen };
    memcpy(row->name, from->name, sizeof row->name);
    row->thread = (struct thread){
        .tid = from->tid,
        .folded = from->folded,
        .role = from->role,
        .start_ns = start,
        .end_ns = end,
        .cpu_ns = within(from->usage.cpu_ns, UNKNOWN, most),
        .window_cpu_ns = within(window.cpu_ns, UNKNOWN, most),
        .cpu_wait_ns = window.wait_ns,
        .migrations = window.migrations,
        .voluntary_switches = window.voluntary_switches,
        .forced_switches = window.forced_switches,
        .mpi_ns = within((int64_t)((double)watched_mpi_ticks(from, at->ticks) * at->ns_per_tick), 0, most),
        .omp_work_ns = LOAD(from->in_team) ? within(
                           (int64_t)((double)watched_omp_ticks(from, at->ticks) * at->ns_per_tick), 0, most)
                                           : UNKNOWN,
    };
    counting_read(from->counter_set, row->counts);
}

static int compare_rows(const void *left, const void *right)
{
    const struct thread *a = left, *b = right; /* a record starts with its thread */

    if ((a->role == ROLE_MAIN) != (b->role == ROLE_MAIN))
        return a->role == ROLE_MAIN ? -1 : 1;
    return a->start_ns != b->start_ns ? (a->start_ns > b->start_ns) - (a->start_ns < b->start_ns)
                                      : (int)(a->tid - b->tid);
}

size_t survey_threads(const struct moment *at, struct thread_record *rows, struct meter *calls)
{
    struct watched folded[ROLE_COUNT];
    size_t count = 0;
    int state = registry_lock();

    sample_all();
    memcpy(folded, registry.folded, sizeof folded);
    if (registry.ended_calls)
        meter_add(calls, registry.ended_calls, at->ticks);
    for (int list = 0; list < 2; list++) {
        for (const struct watched *thread = list ? registry.ended : registry.living; thread;
             thread = thread->next) {
            if (thread->meter)
                meter_add(calls, thread->meter, at->ticks);
            if (count + 1 < MOST_THREAD_ROWS || thread->role == ROLE_MAIN)
                fill_row(&rows[count++], thread, at);
            else
                watched_fold(&folded[thread->role], thread, at->ticks);
        }
    }
    qsort(rows, count, sizeof *rows, compare_rows);
    for (enum thread_role role = 0; role < ROLE_COUNT; role++) {
        folded[role].role = role;
        folded[role].tid = UNKNOWN;
        folded[role].counter_set = -1;
        if (folded[role].folded)
            fill_row(&rows[count++], &folded[role], at);
    }
    registry_unlock(state);
    return count;
}
