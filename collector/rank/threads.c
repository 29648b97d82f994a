#include "collector/rank/threads.h"

#include "collector/rank/loader/resolve.h"
#include "collector/rank/mpi/meter.h"
#include "collector/rank/regions/regions.h"

#include <dlfcn.h>
#include <errno.h>
#include <sched.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Ended threads keep their own rows up to these numbers: before the window, in it, and if they did real work.
 */
enum { EARLY_ROWS = 64, ENDED_ROWS = 256, ENDED_BUSY_ROWS = 1024 };
enum { THREAD_ASK_MS = 100 };
#define BUSY_NS (10 * NS_PER_MS)

THREAD_LOCAL unsigned this_slot_number;

static pthread_once_t once = PTHREAD_ONCE_INIT;
static pthread_key_t exit_hook;
static bool hooked;

/* Under threads_lock. */
static unsigned first_free, ended_rows;
static bool meter_taken[MAX_METERS] = { true };

static bool window_is_open(void)
{
    return ACQUIRE(record->stage) == STAGE_OPEN;
}

/* Returns its number, or 0. */
static unsigned claim_slot(enum thread_role role, void *(*routine)(void *), void *argument)
{
    const int64_t now = clock_ns(CLOCK_MONOTONIC);
    unsigned number = 0;

    pthread_mutex_lock(&threads_lock);
    while (first_free < threads->used && threads->slots[first_free].state != SLOT_FREE)
        first_free++;
    if (first_free < MAX_THREAD_SLOTS) {
        threads->slots[first_free] = (struct thread_slot){ .state = SLOT_CLAIMED,
                                                           .role = role,
                                                           .routine = routine,
                                                           .argument = argument,
                                                           .summary.started_ns = now };
        number = ++first_free;
        if (number > threads->used)
            RELEASE(threads->used, number);
    }
    pthread_mutex_unlock(&threads_lock);
    return number;
}

static void free_slot(unsigned number)
{
    RELEASE(threads->slots[number - 1].state, SLOT_FREE);
    if (number - 1 < first_free)
        first_free = number - 1;
}

static void fold(struct folded_threads *folded, const struct thread_summary *thread)
{
    struct thread_summary *sum = &folded->sum;

    if (!folded->count || thread->started_ns < sum->started_ns)
        sum->started_ns = thread->started_ns;
    sum->ended_ns = thread->ended_ns;
    sum->cpu_ns += thread->cpu_ns;
    sum->voluntary_switches += thread->voluntary_switches;
    sum->forced_switches += thread->forced_switches;
    sum->mpi_ticks += thread->mpi_ticks;
    sum->omp_ticks += thread->omp_ticks;
    sum->in_team |= thread->in_team;
    cpu_mask_add(&sum->affinity, &thread->affinity);
    cpu_mask_add(&sum->seen, &thread->seen);
    if (!window_is_open()) {
        folded->early_cpu_ns = sum->cpu_ns;
        folded->early_voluntary_switches = sum->voluntary_switches;
        folded->early_forced_switches = sum->forced_switches;
    }
    RELEASE(folded->count, folded->count + 1);
}

static void summarize(struct thread_slot *self)
{
    struct thread_summary *summary = &self->summary;
    const uint64_t now = clock_ticks();
    struct rusage usage = { 0 };

    getrusage(RUSAGE_THREAD, &usage);
    prctl(PR_GET_NAME, self->name, 0, 0, 0);
    syscall(SYS_sched_getaffinity, 0, sizeof summary->affinity, &summary->affinity);
    cpu_mask_set(&summary->seen, sched_getcpu());
    summary->cpu_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
    summary->voluntary_switches = usage.ru_nvcsw;
    summary->forced_switches = usage.ru_nivcsw;
    summary->mpi_ticks = this_meter ? stopwatch_read(&this_meter->mpi, now) : 0;
    summary->omp_ticks = stopwatch_read(&self->omp_work, meter_useful_clock(this_meter, now));
    summary->ended_ns = clock_ns(CLOCK_MONOTONIC);
}

static bool keeps_its_row(const struct thread_slot *self)
{
    if (self->role == ROLE_MAIN)
        return true;
    if (!window_is_open())
        return ended_rows < EARLY_ROWS || record->stage == STAGE_CLOSED;
    return self->summary.started_ns < record->opened.at.ns
           || ended_rows < (self->summary.cpu_ns >= BUSY_NS ? ENDED_BUSY_ROWS : ENDED_ROWS);
}

/* Only the monitor can read how long a thread waited for a CPU, and only while the thread exists. */
static bool is_worth_a_last_look(const struct thread_summary *summary)
{
    return window_is_open() && summary->ended_ns - summary->started_ns >= BUSY_NS;
}

static void release_meter(struct meter *meter)
{
    const uint64_t ticks = stopwatch_read(&meter->mpi, clock_ticks());

    STORE(meter->mpi.word, 0);
    ADD(meter->earlier_ticks, ticks);
    pauses_hand_over(&meter->pauses);
    STORE(meter->call, CALL_NONE);
    STORE(meter->poll_ended, 0);
    meter_taken[meter - block->meters] = false;
}

static void at_thread_exit(void *unused)
{
    struct thread_slot own = { 0 };
    bool waits = false;

    (void)unused;
    regions_end_thread();
    pthread_mutex_lock(&threads_lock);
    struct thread_slot *self = this_slot_number ? this_slot() : &own;
    summarize(self);
    if (self != &own && keeps_its_row(self)) {
        ended_rows++;
        waits = is_worth_a_last_look(&self->summary);
        RELEASE(self->state, waits ? SLOT_ENDING : SLOT_ENDED);
    } else if (self != &own) {
        free_slot(this_slot_number);
        fold(&threads->folded[self->role], &self->summary);
    }
    if (this_meter && this_meter == block->meters)
        lifeline_let_go(&block->rank_lives); /* the process goes on */
    else if (this_meter)
        release_meter(this_meter);
    this_slot_number = 0;
    this_meter = NULL;
    pthread_mutex_unlock(&threads_lock);
    if (waits)
        link_ask(THREAD_ASK_MS);
}

/* The other threads did not come along. */
static void in_forked_child(void)
{
    link_forget();
    first_free = ended_rows = this_slot_number = 0;
    this_meter = NULL;
}

static void set_hooks(void)
{
    hooked = pthread_key_create(&exit_hook, at_thread_exit) == 0
             && pthread_atfork(NULL, NULL, in_forked_child) == 0;
}

static bool has_hooks(void)
{
    pthread_once(&once, set_hooks);
    return hooked;
}

/* Returns a copy, as the table may move before the window opens. */
static struct thread_slot enter(unsigned number)
{
    pthread_setspecific(exit_hook, &exit_hook);
    pthread_mutex_lock(&threads_lock);
    this_slot_number = number;
    struct thread_slot *self = this_slot();
    self->tid = (int32_t)syscall(SYS_gettid);
    cpu_mask_set(&self->summary.seen, sched_getcpu());
    RELEASE(self->state, SLOT_LIVING);
    const struct thread_slot copy = *self;
    pthread_mutex_unlock(&threads_lock);
    if (window_is_open() && LOAD(block->answers.wants_threads))
        link_ask(THREAD_ASK_MS);
    else
        sampling_announce_thread();
    return copy;
}

/* When a thread that we did not see start was born is left to the monitor. */
struct thread_slot *threads_self(void)
{
    unsigned number = this_slot_number || !has_hooks() ? 0 : claim_slot(ROLE_OTHER, NULL, NULL);

    if (number)
        enter(number);
    return this_slot();
}

struct meter *threads_meter(void)
{
    if (LOAD(record->calls_lost))
        return NULL;
    struct thread_slot *self = threads_self();
    unsigned index = 0;

    pthread_setspecific(exit_hook, &exit_hook);
    pthread_mutex_lock(&threads_lock);
    while (index < MAX_METERS && meter_taken[index])
        index++;
    if (index < MAX_METERS) {
        meter_taken[index] = true;
        this_meter = &block->meters[index];
        if (index >= record->meters_used)
            RELEASE(record->meters_used, index + 1);
        if (self)
            STORE(self->meter, index + 1);
    } else {
        STORE(record->calls_lost, true);
    }
    pthread_mutex_unlock(&threads_lock);
    if (this_meter)
        sampling_join(this_meter);
    return this_meter;
}

bool threads_start_main(void)
{
    struct thread_slot *self = threads_self();

    if (!self)
        return false;
    self->role = ROLE_MAIN;
    self->meter = record->meters_used = 1;
    return true;
}

static enum thread_role role_of(const void *routine)
{
    static const struct {
        char library[16];
        enum thread_role role;
    } roles[] = {
        { "libgomp", ROLE_OPENMP },  { "libomp.", ROLE_OPENMP }, { "libomp-", ROLE_OPENMP },
        { "libomp5", ROLE_OPENMP },  { "libiomp", ROLE_OPENMP }, { "libnvomp", ROLE_OPENMP },
        { "libopen-pal", ROLE_MPI }, { "libpmi", ROLE_MPI },     { "libucs", ROLE_MPI },
        { "libfabric", ROLE_MPI },   { "libmpi.", ROLE_MPI },    { "libmpich", ROLE_MPI },
    };
    const struct thread_slot *creator = this_slot();
    struct object object;

    if (objects_are_safe_to_list() && object_at(routine, &object))
        for (size_t i = 0; i < sizeof roles / sizeof *roles; i++)
            if (strncmp(basename(object.path), roles[i].library, strlen(roles[i].library)) == 0)
                return roles[i].role;
    bool within_mpi = (this_meter && this_meter->call != CALL_NONE) || (creator && creator->role == ROLE_MPI);
    return within_mpi ? ROLE_MPI : ROLE_OTHER;
}

static void *run_watched(void *number)
{
    const struct thread_slot self = enter((unsigned)word_int(number));

    errno = 0;
    return self.routine(self.argument);
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's names are reserved */
EXPORT int pthread_create(pthread_t *id, const pthread_attr_t *attributes, void *(*routine)(void *),
                          void *argument)
{
    static __typeof__(&pthread_create) cached;
    __typeof__(&pthread_create) next = LOAD(cached);

    if (!next && (next = (__typeof__(next))real_dlsym()(RTLD_NEXT, "pthread_create")) == NULL)
        return EAGAIN;
    STORE(cached, next);
    objects_note_thread();
    unsigned number = has_hooks() ? claim_slot(role_of(routine), routine, argument) : 0;
    if (!number)
        return next(id, attributes, routine, argument);
    int rc = next(id, attributes, run_watched, int_word(number));
    if (rc != 0) {
        pthread_mutex_lock(&threads_lock);
        free_slot(number);
        pthread_mutex_unlock(&threads_lock);
    }
    return rc;
}
