/* The device files that a rank has open. They show which drivers it talks to, but not which GPU it uses: a
 * runtime opens all that it can. Reading the links does not reach a driver, so a watcher may do it. */
#include "collector/monitor/devices/survey.h"
#include "collector/monitor/member.h"
#include "collector/shared/procfs.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define QUIET_START_NS NS_PER_S /* without a GPU, nothing is done before this age */
#define LONGEST_GPU_GAP_NS (2 * NS_PER_S)
enum { SCAN_SHARE = 2000 }; /* a scan takes one part in this many of the time at most */

void devices_take_view(struct member *member)
{
    const struct gpu_view *from = &member->block->rank.gpus;
    struct holdings *holdings = &member->holdings;

    if (!holdings->view && (holdings->view = calloc(1, sizeof *holdings->view)) == NULL)
        return;
    struct gpu_view *view = holdings->view;
    memcpy(view, from, gpu_view_has_any(from) ? sizeof *view : offsetof(struct gpu_view, kfd_count));
    view->kfd_count = view->kfd_count <= MAX_GPU_FILES ? view->kfd_count : 0;
    for (size_t i = 0; i < GPU_VARIABLE_COUNT; i++)
        view->values[i][GPU_VALUE_BYTES - 1] = '\0';
}

/* The bit for the number that follows `prefix`, or 0. */
static uint64_t file_bit(const char *name, const char *prefix, int64_t first)
{
    const int64_t number = if_within(labelled_number(name, prefix) - first, MAX_GPU_FILES - 1);

    return number == UNKNOWN ? 0 : BIT(number);
}

static void note_file(struct holdings *holdings, const char *name, int64_t pid, int64_t fd)
{
    const uint64_t render = file_bit(name, "dri/renderD", FIRST_RENDER_MINOR);

    holdings->opened_nvidia = holdings->opened_nvidia || strcmp(name, "nvidiactl") == 0;
    holdings->opened_kfd = holdings->opened_kfd || strcmp(name, "kfd") == 0;
    holdings->opened_render |= render;
    holdings->opened_verbs |= file_bit(name, "infiniband/uverbs", 0);
    holdings->opened_cxi |= file_bit(name, "cxi", 0);
    if (render && holdings->render_count < MAX_RENDER_DESCRIPTORS)
        holdings->renders[holdings->render_count++] =
            (struct render_descriptor){ (int32_t)pid, (int32_t)fd, __builtin_ctzll(render) };
}

/* Returns how many files the process has open, or UNKNOWN if it is hidden. */
static int64_t scan_process(struct holdings *holdings, int64_t pid)
{
    char devices[DEVICE_PATH_BYTES], path[DEVICE_PATH_BYTES];
    const size_t prefix = strlen(device_path(devices, "/dev/"));
    int64_t count = 0;

    snprintf(path, sizeof path, "/proc/%lld/fd", (long long)pid);
    DIR *files = opendir(path);
    if (!files)
        return errno == ENOENT ? 0 : UNKNOWN;
    for (const struct dirent *entry; (entry = readdir(files)) != NULL;) {
        const ssize_t length = readlinkat(dirfd(files), entry->d_name, path, sizeof path - 1);

        count += length > 0;
        path[length > 0 ? length : 0] = '\0';
        if (strncmp(path, devices, prefix) == 0)
            note_file(holdings, path + prefix, pid, labelled_number(entry->d_name, ""));
    }
    closedir(files);
    return count;
}

/* A process that is ending has no files left, which says nothing of what it had. */
static void scan(struct member *member)
{
    struct holdings *holdings = &member->holdings;
    const int64_t began_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID), age_ns = member->seen.ns - member->started_ns;

    holdings->render_count = 0;
    bool is_whole = scan_process(holdings, member->pid) > 0;
    for (size_t i = 0; i < member->family.count; i++)
        is_whole = scan_process(holdings, family_pid(&member->family, i)) != UNKNOWN && is_whole;
    if (is_whole)
        holdings->scanned_ns = member->seen.ns;
    if (is_whole && !holdings->opened_nvidia && !holdings->opened_kfd && !holdings->opened_render)
        holdings->driverless_ns = member->seen.ns;

    const int64_t gap_ns =
        gpu_view_has_any(holdings->view) ? within(age_ns / 16, 0, LONGEST_GPU_GAP_NS) : age_ns;
    holdings->next_scan_ns =
        member->seen.ns
        + within((clock_ns(CLOCK_THREAD_CPUTIME_ID) - began_ns) * SCAN_SHARE, gap_ns, INT64_MAX);
}

void devices_sample(struct member *member, enum depth depth)
{
    const struct holdings *holdings = &member->holdings;

    if (!holdings->view || holdings->view->is_off)
        return;
    const bool has_gpu = gpu_view_has_any(holdings->view);
    const int64_t window_ns =
        member->stage < STAGE_OPEN ? 0 : member_window_end(member).ns - member->opened.at.ns;
    if (!has_gpu && window_ns < QUIET_START_NS)
        return;
    if (member->directory >= 0 && !member->has_died
        && (member->seen.ns >= holdings->next_scan_ns || (has_gpu && depth == DEPTH_FULL)))
        scan(member);
    survey_start();
}

uint64_t holdings_reach(const struct holdings *holdings, const struct inventory *inventory)
{
    uint64_t gpus = 0;

    for (size_t i = 0; i < inventory->gpu_count; i++) {
        const struct gpu_device *gpu = &inventory->gpus[i];

        if (gpu->row.vendor == GPU_NVIDIA
                ? holdings->opened_nvidia
                : (gpu->row.vendor == GPU_AMD && holdings->opened_kfd)
                      || (gpu->file != UNKNOWN && holdings->opened_render & BIT(gpu->file)))
            gpus |= BIT(i);
    }
    return gpus;
}
