#include "analyzer/devices/gpu_time.h"

#include "analyzer/code/functions.h"
#include "analyzer/devices/gpus.h"
#include "base/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define TELLING_DRIVER_SHARE 0.02 /* of a rank's useful time; finding out which GPUs there are takes less */

enum module_kind { MODULE_OTHER, MODULE_DRIVER, MODULE_CLOCK, MODULE_KINDS };

static bool starts_with_any(const char *name, const char *const *starts)
{
    while (*starts && strncmp(name, *starts, strlen(*starts)) != 0)
        starts++;
    return *starts != NULL;
}

bool is_gpu_driver(const char *name)
{
    static const char *const drivers[] = { "libcuda.so",  "libcudart",          "libnvidia-opencl.so",
                                           "libamdhip64", "libhsakmt",          "libhsa-runtime64",
                                           "libamdocl64", "libze_intel_gpu.so", "libigdrcl.so",
                                           NULL };

    return starts_with_any(name, drivers);
}

bool run_waits_on_gpus(const struct run *run)
{
    static const char *const libraries[] = { "libnccl", "librccl", "libnvshmem", NULL };

    for (size_t i = 0; i < run->module_count; i++)
        if (starts_with_any(basename(run->modules[i].path), libraries))
            return true;
    return false;
}

static enum module_kind kind_of(const struct module *module)
{
    const char *name = basename(module->path);

    if (is_gpu_driver(name))
        return MODULE_DRIVER;
    return is_kernel_clock(name) ? MODULE_CLOCK : MODULE_OTHER;
}

/* One for each of run.modules, or NULL if none is a driver. */
static enum module_kind *sort_modules(const struct run *run)
{
    enum module_kind *kinds = must_calloc(run->module_count, sizeof *kinds);
    bool any = false;

    for (size_t i = 0; i < run->module_count; i++) {
        kinds[i] = kind_of(&run->modules[i]);
        any |= kinds[i] == MODULE_DRIVER;
    }
    if (any)
        return kinds;
    free(kinds);
    return NULL;
}

/* The driver's waiting loop reads the clock. Those reads are taken for its own, as far as it outweighs them.
 */
static int64_t driver_ns_of(const struct run *run, const enum module_kind *kinds,
                            const struct profile *profile)
{
    double ns[MODULE_KINDS] = { 0 };

    for (size_t i = 0; i < profile->places.count; i++)
        ns[kinds[run->code_places[profile->places.values[i]].module]] +=
            (double)profile->unit_ns * profile->times.values[i];
    return (int64_t)fmin(ns[MODULE_DRIVER] + fmin(ns[MODULE_CLOCK], ns[MODULE_DRIVER]), (double)RUN_MAX_NS);
}

/* CUDA starts this thread with a process's first context. */
static bool has_context_thread(const struct process *p)
{
    for (const struct thread *t = p->threads; t < p->threads + p->thread_count; t++)
        if (t->name && strcmp(t->name, "cuda-EvtHandlr") == 0)
            return true;
    return false;
}

static int64_t asleep_ns_of(const struct node *node, const struct process *p, device_set gpus)
{
    int64_t busy_ns = 0;

    EACH_DEVICE (gpu, gpus)
        busy_ns = MAX(busy_ns, node->gpus[gpu].busy_ns);
    return MAX(MIN(p->blocked_ns - MAX(p->sleep_ns, 0), busy_ns), 0);
}

static struct gpu_time time_of(const struct run *run, const enum module_kind *kinds,
                               const struct node_gpus *gpus, const struct process *p)
{
    const struct rank_gpus rank = rank_gpus_of(gpus, p);
    struct gpu_time time = { .asleep_ns = asleep_ns_of(gpus->node, p, rank.works_on) };
    const struct profile *profiles = kinds ? process_profiles(p) : NULL;

    for (const struct profile *row = profiles; row && row < profiles + p->profile_count; row++) {
        const int64_t ns = driver_ns_of(run, kinds, row);

        time.all_driver_ns += ns;
        time.driver_ns += row->threads == PROFILE_OTHERS ? 0 : ns;
    }
    if ((double)time.all_driver_ns > TELLING_DRIVER_SHARE * (double)MAX(process_useful_ns(p), 0))
        time.uses_gpu = true;
    else if (rank.knows_used)
        time.uses_gpu = rank.works_on;
    else
        time.uses_gpu =
            (rank.may_use && (!rank.visible || rank.visible & ~gpus->quiet)) || has_context_thread(p);
    if (!time.uses_gpu)
        return (struct gpu_time){ 0 };
    if (!process_is_sampled(p))
        time.driver_ns = time.all_driver_ns = UNKNOWN;
    return time;
}

struct gpu_time *gpu_times_compute(const struct run *run)
{
    enum module_kind *kinds = sort_modules(run);
    struct gpu_time *times = NULL;

    for (const struct node *node = run->nodes; node < run->nodes + run->node_count; node++) {
        const struct node_gpus gpus = node_gpus_of(run, node);

        /* The first rank speaks for a node that gives no other sign. */
        if (!kinds && !node->gpu_count && !gpus.requested
            && !has_context_thread(&run->processes[node->processes[0]]))
            continue;
        for (const size_t *i = node->processes; i < node->processes + node->process_count; i++) {
            const struct gpu_time time = time_of(run, kinds, &gpus, &run->processes[*i]);

            if (time.uses_gpu && !times)
                times = must_calloc(run->process_count, sizeof *times);
            if (time.uses_gpu)
                times[*i] = time;
        }
    }
    free(kinds);
    return times;
}
