#include "collector/shared/gpus.h"

#include "collector/shared/procfs.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define KFD_NODE "/sys/class/kfd/kfd/topology/nodes/%u"

#define AS_NAME(name) #name,
const char *const gpu_variable_names[] = { GPU_VARIABLES(AS_NAME) };

const char *device_path(char path[DEVICE_PATH_BYTES], const char *format, ...)
{
    const char *root = getenv("RANKSCOPE_DEVICE_ROOT");
    const int length = snprintf(path, DEVICE_PATH_BYTES, "%.*s", DEVICE_PATH_BYTES / 2, root ? root : "");
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(path + length, (size_t)(DEVICE_PATH_BYTES - length), format, arguments);
    va_end(arguments);
    return path;
}

/* access() asks the devices cgroup as open() would, but does not reach the driver. */
static uint64_t allowed_files(const char *prefix, unsigned first)
{
    char path[DEVICE_PATH_BYTES];
    uint64_t allowed = 0;

    for (unsigned i = 0; i < MAX_GPU_FILES; i++)
        if (access(device_path(path, "%s%u", prefix, first + i), R_OK | W_OK) == 0)
            allowed |= UINT64_C(1) << i;
    return allowed;
}

static void read_kfd_nodes(struct gpu_view *view)
{
    char path[DEVICE_PATH_BYTES], text[2048];
    uint32_t gpus = 0;

    for (unsigned node = 0; gpus < MAX_GPU_FILES && access(device_path(path, KFD_NODE, node), F_OK) == 0;
         node++) {
        read_text(device_path(path, KFD_NODE "/gpu_id", node), text, sizeof text);
        const int64_t gpu_id = labelled_number(text, ""); /* 0 for a CPU */
        const uint32_t number = gpus;

        gpus += gpu_id != 0;
        if (gpu_id <= 0 || !read_text(device_path(path, KFD_NODE "/properties", node), text, sizeof text))
            continue;
        const uint64_t file = (uint64_t)(labelled_number(text, "drm_render_minor ") - FIRST_RENDER_MINOR);
        const int64_t domain = labelled_number(text, "domain ");
        const char *unique_id = strstr(text, "\nunique_id ");
        if (file < MAX_GPU_FILES && view->render_files >> file & 1)
            view->kfd_nodes[view->kfd_count++] =
                (struct kfd_node){ .unique_id = unique_id ? strtoull(strchr(unique_id, ' '), NULL, 10) : 0,
                                   .gpu_id = (uint32_t)gpu_id,
                                   .domain = domain > 0 ? (uint32_t)domain : 0,
                                   .location = (uint32_t)labelled_number(text, "location_id "),
                                   .number = number };
    }
}

void gpu_view_read(struct gpu_view *view)
{
    const char *wanted = getenv("RANKSCOPE_DEVICES");
    char path[DEVICE_PATH_BYTES];

    view->is_off = wanted && strcmp(wanted, "0") == 0;
    if (view->is_off)
        return;
    view->has_nvidia = access(device_path(path, "/dev/nvidiactl"), F_OK) == 0;
    view->nvidia_files = view->has_nvidia ? allowed_files("/dev/nvidia", 0) : 0;
    view->render_files = access(device_path(path, "/dev/dri"), F_OK) == 0
                             ? allowed_files("/dev/dri/renderD", FIRST_RENDER_MINOR)
                             : 0;
    view->kfd_count = view->set = view->cut = 0;
    if (view->render_files)
        read_kfd_nodes(view);
    for (unsigned i = 0; i < GPU_VARIABLE_COUNT && gpu_view_has_any(view); i++) {
        const char *value = getenv(gpu_variable_names[i]);

        if (value)
            view->set |= 1U << i;
        if (value && snprintf(view->values[i], GPU_VALUE_BYTES, "%s", value) >= GPU_VALUE_BYTES)
            view->cut |= 1U << i;
    }
}
