#include "analyzer/devices/gpus.h"

#include "analyzer/resources/grant.h"
#include "base/memory.h"
#include "base/ranges.h"

#include <math.h>
#include <stdlib.h>

#define WATCHED_SHARE 0.9
#define WATCH_DELAY_NS (2 * NS_PER_S) /* until the monitor has loaded a driver and taken two readings */

const char *const device_use_names[] = { "outside", "unknown", "idle", "used" };

/* A driver that hangs or fails leaves figures of only the start. */
static bool covers_run(const struct node_gpus *gpus, int64_t ns)
{
    return ns > 0 && (double)(ns + WATCH_DELAY_NS) >= WATCHED_SHARE * (double)gpus->window_ns;
}

double gpu_utilization(const struct node_gpus *gpus, const struct gpu *gpu)
{
    return gpu->busy_ns != UNKNOWN && covers_run(gpus, gpu->watched_ns)
               ? fmin((double)gpu->busy_ns / (double)gpu->watched_ns, 1)
               : NAN;
}

double joules_of(const struct node_gpus *gpus, int64_t millijoules, int64_t ns)
{
    return millijoules != UNKNOWN && covers_run(gpus, ns) ? (double)millijoules / 1000 : NAN;
}

/* What the node's ranks say together. */
struct sightings {
    device_set visible, used;
    device_set blind; /* visible to a rank whose use is not known */
};

static struct sightings sightings_of(const struct run *run, const struct node *node)
{
    struct sightings all = { 0 };

    for (size_t i = 0; i < node->process_count; i++) {
        const struct process *p = &run->processes[node->processes[i]];
        device_set visible = set_of_all(node->gpu_count), used = 0;

        set_read(p->visible_gpus, node->gpu_count, &visible);
        if (!set_read(p->used_gpus, node->gpu_count, &used))
            all.blind |= visible;
        all.visible |= visible;
        all.used |= used;
    }
    return all;
}

/* A scheduler may give only a count. It names the GPUs if that is all of them, or all that ranks could see.
 */
static device_set granted_by_count(const struct node *node, int64_t count, device_set visible)
{
    if (count >= (int64_t)node->gpu_count)
        return set_of_all(node->gpu_count);
    return count == (int64_t)set_count(visible) ? visible : 0;
}

static void count_gpus(struct node_gpus *gpus, int64_t by_scheduler)
{
    gpus->requested = gpus->granted || by_scheduler > 0;
    gpus->held = gpus->granted | gpus->used;
    gpus->held_count = (int64_t)set_count(gpus->held);
    gpus->used_count = gpus->unsure ? UNKNOWN : (int64_t)set_count(gpus->used);
    if (gpus->held & gpus->partitioned) { /* jobs get instances, and those are not recorded */
        gpus->held_count = by_scheduler > 0 ? by_scheduler : UNKNOWN;
        gpus->used_count = gpus->used ? UNKNOWN : gpus->used_count;
    } else if (by_scheduler > gpus->held_count) {
        gpus->held_count = by_scheduler;
        gpus->used_count = gpus->node->gpu_count ? gpus->used_count : UNKNOWN;
    }
}

struct node_gpus node_gpus_of(const struct run *run, const struct node *node)
{
    const struct sightings seen = node->gpu_count ? sightings_of(run, node) : (struct sightings){ 0 };
    struct node_gpus gpus = { .node = node, .used = seen.used, .is_import = run->source != SOURCE_COLLECTOR };
    const int64_t by_scheduler = allotment_of(run, node, 0, 0).gpus;
    device_set denied = 0, active = 0, lost = 0;

    gpus.window_ns = process_window_ns(&run->processes[node->processes[0]]);
    for (size_t i = 0; i < node->gpu_count; i++) {
        const struct gpu *gpu = &node->gpus[i];

        gpus.granted |= gpu->granted == 1 ? set_of(i) : 0;
        denied |= gpu->granted == 0 ? set_of(i) : 0;
        gpus.partitioned |= gpu->partitioned == 1 ? set_of(i) : 0;
        lost |= gpu->watched_ns > 0 && !covers_run(&gpus, gpu->watched_ns) ? set_of(i) : 0;
        gpus.quiet |= gpu_utilization(&gpus, gpu) < QUIET_GPU_SHARE ? set_of(i) : 0;
        active |= gpu->other_users == 1 || gpu_utilization(&gpus, gpu) >= QUIET_GPU_SHARE ? set_of(i) : 0;
    }
    if (!(gpus.granted | denied))
        gpus.granted = granted_by_count(node, by_scheduler, seen.visible);
    /* Work that no rank's context explains may be theirs all the same, as through an MPS server. */
    gpus.unsure = (seen.blind | (((active & gpus.granted) | lost) & seen.visible)) & ~gpus.used & ~denied;
    if (gpus.granted)
        gpus.idle = gpus.granted;
    else if (by_scheduler == UNKNOWN)
        gpus.idle = seen.visible & ~denied;
    gpus.idle &= ~(gpus.used | gpus.unsure | active);
    count_gpus(&gpus, by_scheduler);
    return gpus;
}

enum device_use gpu_use(const struct node_gpus *gpus, size_t gpu)
{
    if (set_has(gpus->used, gpu))
        return DEVICE_USED;
    if (set_has(gpus->idle, gpu))
        return DEVICE_IDLE;
    return set_has(gpus->unsure | gpus->granted, gpu) ? DEVICE_UNKNOWN : DEVICE_OUTSIDE;
}

double gpu_job_utilization(const struct node_gpus *gpus, size_t gpu)
{
    const struct gpu *row = &gpus->node->gpus[gpu];

    if (set_has(gpus->idle, gpu))
        return 0;
    return row->other_users == 1 && !set_has(gpus->granted, gpu) ? NAN : gpu_utilization(gpus, row);
}

/* MPI libraries and runtimes often open a context on the first GPU, or on all, and never use it. */
static device_set without_strays(const struct node_gpus *gpus, const struct process *p, device_set used)
{
    const device_set working = used & ~gpus->quiet;

    if (p->main_gpu != UNKNOWN && p->main_gpu < RUN_MAX_DEVICES && set_has(working, (size_t)p->main_gpu))
        return set_of((size_t)p->main_gpu);
    return working;
}

struct rank_gpus rank_gpus_of(const struct node_gpus *gpus, const struct process *p)
{
    const size_t count = gpus->node->gpu_count;
    struct rank_gpus rank = { .visible = set_of_all(count) };

    rank.knows_visible = set_read(p->visible_gpus, count, &rank.visible);
    rank.knows_used = set_read(p->used_gpus, count, &rank.used);
    if (rank.used) {
        rank.works_on = without_strays(gpus, p, rank.used);
        rank.may_use = true;
        return rank;
    }
    /* That a GPU is there proves nothing: somebody must have asked for it, or chosen it for this rank. */
    const bool chosen = rank.knows_visible && (gpus->is_import || set_count(rank.visible) < count);
    const device_set meant = chosen ? rank.visible : rank.visible & gpus->granted;
    const device_set possible = meant & (rank.knows_used ? gpus->unsure : gpus->unsure | gpus->used);

    rank.knows_used &= !possible;
    rank.may_use = possible || (!count && gpus->requested);
    rank.works_on = rank.knows_visible && set_count(rank.visible) == 1 ? possible & ~gpus->quiet : 0;
    return rank;
}

device_set *gpus_worked_on(const struct run *run, const struct node_gpus *gpus)
{
    device_set *sets = must_calloc(gpus->node->process_count, sizeof *sets);

    for (size_t i = 0; i < gpus->node->process_count; i++)
        sets[i] = rank_gpus_of(gpus, &run->processes[gpus->node->processes[i]]).works_on;
    return sets;
}

int64_t gpu_number(const struct node *node, size_t gpu)
{
    return node->gpus[gpu].number == UNKNOWN ? (int64_t)gpu : node->gpus[gpu].number;
}

static int by_value(const void *left, const void *right)
{
    const int64_t a = *(const int64_t *)left, b = *(const int64_t *)right;

    return (a > b) - (a < b);
}

char *gpu_numbers(const struct node *node, device_set set)
{
    int64_t numbers[RUN_MAX_DEVICES];
    size_t count = 0;

    EACH_DEVICE (gpu, set)
        numbers[count++] = gpu_number(node, gpu);
    qsort(numbers, count, sizeof *numbers, by_value);
    return ranklist_format(numbers, count, RANKLIST_WHOLE);
}
