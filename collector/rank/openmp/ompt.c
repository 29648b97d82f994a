/* LLVM's and Intel's runtimes report through OMPT. The numbers are those of OpenMP 5.0, chapter 4. */
#include "collector/rank/loader/resolve.h"
#include "collector/rank/openmp/work.h"

#include <stdlib.h>

enum {
    ON_PARALLEL_BEGIN = 3,
    ON_PARALLEL_END = 4,
    ON_TASK_SCHEDULE = 6,
    ON_IMPLICIT_TASK = 7,
    ON_SYNC_REGION_WAIT = 16,
    ON_MUTEX_ACQUIRE = 26,
    ON_MUTEX_ACQUIRED = 27
};
enum { SCOPE_BEGIN = 1, TASK_INITIAL = 1, MUTEX_CRITICAL = 5, MUTEX_ORDERED = 7, SET_ALWAYS = 5 };

/* The runtime keeps a word for us with each region (its class) and each task (whether it is waiting). */
typedef uint64_t tool_data;
enum { TASK_WAITING = 1 };

static THREAD_LOCAL bool paused_for_mutex;

static void on_parallel_begin(word task, word frame, tool_data *region)
{
    (void)task, (void)frame;
    *region = omp_region_begin();
}

static void on_parallel_end(const tool_data *region)
{
    omp_set_working(*region == REGION_NESTED);
    omp_region_end((enum region_class)(*region));
}

static void on_implicit_task(int scope, const tool_data *region, tool_data *task, unsigned size,
                             unsigned index, int flags)
{
    (void)size;
    if (flags & TASK_INITIAL)
        return;
    if (scope != SCOPE_BEGIN) {
        omp_set_working(false);
    } else if (*region != REGION_IGNORED) {
        *task = 0;
        omp_join_team((enum region_class)(*region), index == 0);
    }
}

/* The end of a region's last barrier comes with no region, and for a worker only when the next begins. */
static void on_sync_wait(int kind, int scope, const tool_data *region, tool_data *task)
{
    (void)kind;
    if (task)
        *task = scope == SCOPE_BEGIN ? TASK_WAITING : 0;
    omp_set_working(scope != SCOPE_BEGIN && region && *region != REGION_IGNORED);
}

static void on_task_schedule(word prior, int status, const tool_data *next)
{
    (void)prior, (void)status;
    if (next)
        omp_set_working(*next != TASK_WAITING);
}

static void on_mutex_acquire(int kind)
{
    if (kind == MUTEX_CRITICAL || kind == MUTEX_ORDERED)
        paused_for_mutex = omp_set_working(false);
}

static void on_mutex_acquired(void)
{
    if (paused_for_mutex)
        omp_set_working(true);
    paused_for_mutex = false;
}

static int initialize(void *(*lookup)(const char *name))
{
    int (*set)(int event, void *callback) = lookup("ompt_set_callback");
    bool complete = set && set(ON_PARALLEL_BEGIN, on_parallel_begin) == SET_ALWAYS
                    && set(ON_PARALLEL_END, on_parallel_end) == SET_ALWAYS
                    && set(ON_IMPLICIT_TASK, on_implicit_task) == SET_ALWAYS
                    && set(ON_SYNC_REGION_WAIT, on_sync_wait) == SET_ALWAYS
                    && set(ON_TASK_SCHEDULE, on_task_schedule) == SET_ALWAYS
                    && set(ON_MUTEX_ACQUIRED, on_mutex_acquired) == SET_ALWAYS
                    && set(ON_MUTEX_ACQUIRE, on_mutex_acquire) == SET_ALWAYS;

    if (!complete)
        STORE(record->omp.blind, true);
    return complete;
}

static void finalize(void)
{
}

EXPORT void *ompt_start_tool(unsigned version, const char *runtime)
{
    static struct {
        void *initialize, *finalize;
        tool_data data;
    } tool = { initialize, finalize, 0 };
    void *(*next)(unsigned version, const char *runtime) = resolve_for_all("ompt_start_tool");
    void *other = next ? next(version, runtime) : NULL;
    const char *listed = getenv("OMP_TOOL_LIBRARIES");

    /* A runtime takes one tool, and the user's comes first. */
    if (!other && !(listed && listed[0]))
        return &tool;
    STORE(record->omp.blind, true);
    return other;
}
