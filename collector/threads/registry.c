#include "collector/threads/registry.h"

#include "collector/threads/counting.h"

#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

struct registry registry;
THREAD_LOCAL struct watched *this_thread;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_once_t once = PTHREAD_ONCE_INIT;
static pthread_key_t exit_hook;
static bool hooked;
static struct watched *spare; /* reused, as a first free() would cost the ending thread a malloc arena */

#define BUSY_NS (10 * NS_PER_MS)

int registry_lock(void)
{
    int state;

    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state);
    pthread_mutex_lock(&lock);
    return state;
}

void registry_unlock(int state)
{
    pthread_mutex_unlock(&lock);
    pthread_setcancelstate(state, NULL);
}

void registry_add(struct watched *thread)
{
    thread->next = registry.living;
    thread->link = &registry.living;
    if (thread->next)
        thread->next->link = &thread->next;
    registry.living = thread;
    registry.discovered_count += thread->discovered;
}

static void take_out(struct watched *thread)
{
    *thread->link = thread->next;
    if (thread->next)
        thread->next->link = thread->link;
    registry.discovered_count -= thread->discovered;
}

static void keep_spare(struct watched *thread)
{
    thread->next = spare;
    spare = thread;
}

static bool keeps_its_row(const struct watched *thread, int64_t cpu_ns)
{
    size_t rows = !registry.window_open ? ENDED_ROWS / 4 : cpu_ns >= BUSY_NS ? ENDED_BUSY_ROWS : ENDED_ROWS;
    return thread->counter_set >= 0 || thread->role == ROLE_MAIN || registry.ended_count < rows;
}

static void retire_meter(struct watched *thread, uint64_t now)
{
    if (!registry.ended_calls && !(registry.ended_calls = meter_new()))
        return;
    meter_add(registry.ended_calls, thread->meter, now);
    thread->omp_work.word = 2 * watched_omp_ticks(thread, now);
    thread->mpi_ticks = watched_mpi_ticks(thread, now);
    meter_free(thread->meter);
    thread->meter = NULL;
}

void registry_retire(struct watched *thread)
{
    const size_t remembered = sizeof registry.lately_ended / sizeof *registry.lately_ended;

    take_out(thread);
    thread->ended_ns = thread->seen_ns;
    registry.lately_ended[registry.endings++ % remembered] = thread->tid;
    if (thread->meter && thread->role != ROLE_MAIN) /* the session reads that one to the end */
        retire_meter(thread, clock_ticks());
    if (keeps_its_row(thread, thread->usage.cpu_ns)) {
        thread->next = registry.ended;
        registry.ended = thread;
        registry.ended_count++;
    } else {
        watched_fold(&registry.folded[thread->role], thread, clock_ticks());
        keep_spare(thread);
    }
}

static void at_thread_exit(void *unused)
{
    struct watched *self = this_thread;

    (void)unused;
    if (!self)
        return;
    int state = registry_lock();
    if (registry.window_open && keeps_its_row(self, clock_ns(CLOCK_THREAD_CPUTIME_ID)))
        watched_sample(self);
    else
        watched_sample_briefly(self);
    this_thread = NULL;
    this_meter = NULL;
    registry_retire(self);
    registry_unlock(state);
}

/* The other threads did not come along, and one of them may have held the lock. */
static void in_forked_child(void)
{
    lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    if (registry.living || registry.ended)
        registry = (struct registry){ 0 };
    spare = this_thread = NULL;
    this_meter = NULL;
}

static void set_hooks(void)
{
    hooked = pthread_key_create(&exit_hook, at_thread_exit) == 0
             && pthread_atfork(NULL, NULL, in_forked_child) == 0;
}

struct watched *registry_prepare(enum thread_role role)
{
    pthread_once(&once, set_hooks);
    if (!hooked)
        return NULL;

    int state = registry_lock();
    struct watched *thread = spare;
    if (thread)
        spare = thread->next;
    registry_unlock(state);
    if (thread || (thread = malloc(sizeof *thread)) != NULL)
        watched_init(thread, role);
    return thread;
}

void registry_cancel(struct watched *unstarted)
{
    int state = registry_lock();

    keep_spare(unstarted);
    registry_unlock(state);
}

/* A thread that we did not see start may already have been found in /proc. */
static void take_over_discovery(struct watched *self)
{
    for (struct watched *found = registry.living; found && registry.discovered_count; found = found->next) {
        if (!found->discovered || found->tid != self->tid)
            continue;
        self->started_ns = found->started_ns;
        self->before_window = found->before_window;
        take_out(found);
        keep_spare(found);
        return;
    }
}

void registry_enter(struct watched *self)
{
    self->tid = syscall(SYS_gettid);
    watched_note_cpu(self, sched_getcpu());
    this_thread = self;
    pthread_setspecific(exit_hook, self);

    int state = registry_lock();
    take_over_discovery(self);
    registry_add(self);
    if (registry.window_open)
        self->counter_set = counting_attach(self->tid);
    registry_unlock(state);
}

struct watched *registry_self(void)
{
    struct watched *self = this_thread ? NULL : registry_prepare(ROLE_OTHER);

    if (self) {
        watched_find_start(self, syscall(SYS_gettid));
        registry_enter(self);
    }
    return this_thread;
}

struct meter *registry_meter(void)
{
    struct watched *self = registry_self();
    struct meter *meter = self ? meter_new() : NULL;

    if (meter) {
        int state = registry_lock();
        this_meter = self->meter = meter;
        registry_unlock(state);
    }
    return meter;
}
