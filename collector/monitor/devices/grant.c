/* Which GPUs the job was given. */
#include "base/cpulist.h"
#include "collector/monitor/devices/sight.h"

#include <stdlib.h>

#define FIRST_SPECIAL_STEP 0xfffffff0 /* Slurm's ids of a batch script and an interactive shell lie above */

struct grant grant_of_files(const struct inventory *inventory, const struct gpu_view *view,
                            enum gpu_vendor vendor)
{
    const uint64_t files = vendor == GPU_NVIDIA ? view->nvidia_files : view->render_files;
    struct grant access = { 0 };

    for (size_t i = 0; i < inventory->gpu_count; i++) {
        const struct gpu_device *gpu = &inventory->gpus[i];

        /* A container may hide all that NVIDIA's driver says of the GPUs that it lacks. */
        if (gpu->row.vendor == vendor && (vendor == GPU_NVIDIA ? view->has_nvidia : gpu->file != UNKNOWN))
            access.decided |= BIT(i);
        if (access.decided & BIT(i) && gpu->file != UNKNOWN && files & BIT(gpu->file))
            access.granted |= BIT(i);
    }
    /* Files that lead to no known GPU could be any. */
    if (vendor == GPU_NVIDIA && __builtin_popcountll(files) != __builtin_popcountll(access.granted))
        return (struct grant){ 0 };
    return access;
}

/* SLURM_JOB_GPUS is of the batch script's node, and a step inherits it on any other. */
static const char *slurm_list(const struct gpu_view *view)
{
    const char *step = gpu_view_value(view, VARIABLE_SLURM_STEP_ID),
               *list = gpu_view_value(view, VARIABLE_SLURM_STEP_GPUS);

    return list || (step && strtoull(step, NULL, 10) < FIRST_SPECIAL_STEP)
               ? list
               : gpu_view_value(view, VARIABLE_SLURM_JOB_GPUS);
}

/* Without a cgroup Slurm hands its ids to the runtime as they are, so they select by the runtime's numbers.
 * Returns none if that cannot be told. */
static uint64_t slurm_gpus(const struct inventory *inventory, const struct gpu_view *view, uint64_t among)
{
    hwloc_bitmap_t ids = cpulist_parse(slurm_list(view));
    const int count = ids ? hwloc_bitmap_weight(ids) : 0;
    bool is_all = count == __builtin_popcountll(among);
    uint64_t gpus = 0;

    for (size_t i = 0; ids && i < inventory->gpu_count; i++) {
        const struct gpu *row = &inventory->gpus[i].row;

        is_all = is_all && row->partitioned != 1;
        if (among & BIT(i) && row->number != UNKNOWN && hwloc_bitmap_isset(ids, (unsigned)row->number))
            gpus |= BIT(i);
    }
    hwloc_bitmap_free(ids);
    return is_all ? among : __builtin_popcountll(gpus) == count ? gpus : 0;
}

/* A site's Slurm may count by device files or by the bus, and its cgroup follows the files. */
static bool files_follow_numbers(const struct inventory *inventory, uint64_t gpus)
{
    const struct gpu_device *all = inventory->gpus, *end = all + inventory->gpu_count;

    for (const struct gpu_device *a = all; a < end; a++)
        for (const struct gpu_device *b = all; b < end; b++)
            if (gpus & BIT(a - all) && gpus & BIT(b - all) && a->file < b->file
                && a->row.number > b->row.number)
                return false;
    return true;
}

void grant_add(struct grant *grant, const struct inventory *inventory, const struct gpu_view *view)
{
    bool is_slurms = true; /* its ids are taken for the first vendor's, as another's GPU drives a screen */

    for (enum gpu_vendor vendor = GPU_NVIDIA; vendor <= GPU_INTEL; vendor++) {
        const struct grant access = grant_of_files(inventory, view, vendor);
        const uint64_t listed = is_slurms ? slurm_gpus(inventory, view, access.decided) : 0;
        const bool is_confined = access.granted != access.decided;

        is_slurms = is_slurms && !access.decided;
        if (is_confined || listed)
            grant->decided |= access.decided;
        if (is_confined)
            grant->granted |= access.granted;
        /* A task's cgroup may hold less than its step has. */
        if (!is_confined || (!(access.granted & ~listed) && files_follow_numbers(inventory, access.decided)))
            grant->granted |= listed;
    }
}

void grant_by_count(struct grant *grant, uint64_t allowed, uint64_t visible, int64_t count)
{
    const uint64_t gpus = __builtin_popcountll(allowed) == count ? allowed : visible;

    if (!grant->decided && gpus && __builtin_popcountll(gpus) == count)
        *grant = (struct grant){ .decided = allowed, .granted = gpus };
}
