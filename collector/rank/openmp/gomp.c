/* GCC's OpenMP runtime has no tool interface, so its entry points are wrapped. */
#include "collector/rank/loader/resolve.h"
#include "collector/rank/openmp/task_thunks.h"
#include "collector/rank/openmp/work.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* clang-format off */
/* X(name, arguments). Regions and tasks take the outlined function and its data first. */
#define REGIONS(X) \
    X(parallel, 4) X(parallel_reductions, 4) X(parallel_sections, 5) \
    X(parallel_loop_static, 8) X(parallel_loop_dynamic, 8) X(parallel_loop_guided, 8) \
    X(parallel_loop_nonmonotonic_dynamic, 8) X(parallel_loop_nonmonotonic_guided, 8) \
    X(parallel_loop_runtime, 7) X(parallel_loop_nonmonotonic_runtime, 7) \
    X(parallel_loop_maybe_nonmonotonic_runtime, 7)
#define TASKS(X) X(task, 10) X(taskloop, 11) X(taskloop_ull, 11)
/* These take one argument or none. */
#define WAITS(X) \
    X(barrier, 1) X(barrier_cancel, 1) X(loop_end, 1) X(loop_end_cancel, 1) X(sections_end, 1) \
    X(sections_end_cancel, 1) X(single_copy_start, 1) X(single_copy_end, 1) X(ordered_start, 1) \
    X(critical_start, 1) X(critical_name_start, 1) X(taskwait, 1) X(taskwait_depend, 1) X(taskgroup_end, 1) \
    X(workshare_task_reduction_unregister, 1)

#define AS_ENTRY(name, count) ENTRY_##name,
enum entry { REGIONS(AS_ENTRY) TASKS(AS_ENTRY) WAITS(AS_ENTRY) ENTRY_COUNT };
#define AS_NAME(name, count) "GOMP_" #name,
static const char names[ENTRY_COUNT][48] = { REGIONS(AS_NAME) TASKS(AS_NAME) WAITS(AS_NAME) };
/* clang-format on */

struct runtime {
    struct runtime *other;
    void *next[ENTRY_COUNT];
    bool measured; /* LLVM's runtime also has these entry points, but reports through OMPT */
};

static struct runtime *copies; /* a process can hold several private ones; the list only grows */
static const struct runtime *for_all;
static struct memo by_caller;
static THREAD_LOCAL const struct runtime *team_runtime; /* of the region that the thread last joined */

static const struct runtime *keep(const struct runtime *found)
{
    static struct runtime first; /* so that the usual case cannot fail */
    static bool first_taken;
    struct runtime *copy;

    for (copy = ACQUIRE(copies); copy; copy = copy->other)
        if (memcmp(copy->next, found->next, sizeof found->next) == 0)
            return copy;
    copy = __atomic_test_and_set(&first_taken, __ATOMIC_RELAXED) ? malloc(sizeof *copy) : &first;
    if (!copy)
        return &first;
    *copy = *found;
    while (
        !__atomic_compare_exchange_n(&copies, &copy->other, copy, true, __ATOMIC_RELEASE, __ATOMIC_RELAXED))
        ;
    return copy;
}

static size_t memo_key(const void *caller)
{
    return (uintptr_t)caller >> 20;
}

/* All entries at once: a worker must not need the loader's lock, which its leader may hold in a constructor.
 */
static const struct runtime *look_up(const void *caller)
{
    struct runtime found = { 0 };
    int saved_errno = errno;
    bool shared = resolve_for_all(names[ENTRY_barrier]) != NULL;
    void *barrier = resolve_for(caller, names[ENTRY_barrier]);

    for (int entry = 0; entry < ENTRY_COUNT; entry++) {
        found.next[entry] = shared ? resolve_for_all(names[entry]) : resolve_beside(barrier, names[entry]);
        if (!found.next[entry])
            found.next[entry] = resolve_for(caller, names[entry]);
    }
    found.measured = !resolve_beside(barrier, "__kmpc_fork_call");

    const struct runtime *runtime = keep(&found);
    if (shared) {
        RELEASE(for_all, runtime);
    } else if (barrier) {
        memo_put(&by_caller, caller, memo_key(caller), (void *)runtime);
        memo_put(&by_caller, barrier, memo_key(barrier), (void *)runtime); /* where tail calls return to */
    }
    errno = saved_errno;
    return runtime;
}

static const struct runtime *runtime_of(const void *caller)
{
    const struct runtime *runtime = ACQUIRE(for_all);

    if (runtime || (runtime = memo_get(&by_caller, caller, memo_key(caller))) != NULL)
        return runtime;
    /* An outlined function that ends in a barrier jumps to it, and so seems to have been us. */
    if (team_runtime && object_is_ours(caller))
        return team_runtime;
    return look_up(caller);
}

struct region {
    word reductions; /* GOMP_parallel_reductions reads the data's first word */
    void (*function)(word data);
    word data;
    const struct runtime *runtime;
    const void *leader;
    enum region_class class;
};

static void run_share(word argument)
{
    const struct region *region = argument;

    team_runtime = region->runtime;
    bool was = omp_join_team(region->class, region->leader == &team_runtime);
    region->function(region->data);
    omp_set_working(was);
}

static word run_region(enum entry entry, const word a[8])
{
    const struct runtime *runtime = runtime_of(a[0]); /* the outlined function lies in the calling library */
    word (*next)(PARAMETERS(8)) = runtime->next[entry];
    struct region region = { NULL, a[0], a[1], runtime, &team_runtime, REGION_IGNORED };

    if (!next) { /* a program without OpenMP probed for it, and found us */
        region.function(region.data);
        return int_word(1);
    }
    if (!runtime->measured || (region.class = omp_region_begin()) == REGION_IGNORED)
        return next(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7]);
    if (entry == ENTRY_parallel_reductions)
        region.reductions = *(word *)region.data;
    word result = next(run_share, &region, a[2], a[3], a[4], a[5], a[6], a[7]);
    omp_region_end(region.class);
    return result;
}

static void run_task(enum entry entry, const word a[11])
{
    const struct runtime *runtime = runtime_of(a[0]);
    void (*next)(PARAMETERS(11)) = runtime->next[entry];
    bool timed = runtime->measured && LOAD(omp_recording);
    /* A task loop waits for its tasks before it returns. */
    bool paused = timed && entry != ENTRY_task && omp_set_working(false);

    if (next)
        next(timed ? task_thunk(a[0]) : a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9], a[10]);
    if (paused)
        omp_set_working(true);
}

static word run_wait(enum entry entry, const void *caller, word argument)
{
    const struct runtime *runtime = runtime_of(caller);
    word (*next)(word argument) = runtime->next[entry];
    bool paused = runtime->measured && omp_set_working(false);
    word result = next ? next(argument) : NULL;

    if (paused)
        omp_set_working(true);
    return result;
}

#define AS_REGION(name, count)                                                \
    EXPORT word GOMP_##name(PARAMETERS(count))                                \
    {                                                                         \
        return run_region(ENTRY_##name, (const word[8]){ ARGUMENTS(count) }); \
    }
#define AS_TASK(name, count)                                          \
    EXPORT void GOMP_##name(PARAMETERS(count))                        \
    {                                                                 \
        run_task(ENTRY_##name, (const word[11]){ ARGUMENTS(count) }); \
    }
#define AS_WAIT(name, count)                                                  \
    EXPORT word GOMP_##name(word argument)                                    \
    {                                                                         \
        return run_wait(ENTRY_##name, __builtin_return_address(0), argument); \
    }
REGIONS(AS_REGION)
TASKS(AS_TASK)
WAITS(AS_WAIT)
