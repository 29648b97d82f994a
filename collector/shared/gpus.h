/* What only a rank itself can tell of GPUs: the device files that its cgroup or container lets it open, and
 * its variables as they are now. It opens no device. */
#ifndef COLLECTOR_SHARED_GPUS_H
#define COLLECTOR_SHARED_GPUS_H

#include "collector/shared/common.h"

enum { MAX_GPU_FILES = 64, FIRST_RENDER_MINOR = 128, GPU_VALUE_BYTES = 700, DEVICE_PATH_BYTES = 1024 };

#define GPU_VARIABLES(X)        \
    X(CUDA_VISIBLE_DEVICES)     \
    X(CUDA_DEVICE_ORDER)        \
    X(ROCR_VISIBLE_DEVICES)     \
    X(HIP_VISIBLE_DEVICES)      \
    X(ZE_AFFINITY_MASK)         \
    X(ZE_FLAT_DEVICE_HIERARCHY) \
    X(SLURM_STEP_ID)            \
    X(SLURM_STEP_GPUS)          \
    X(SLURM_JOB_GPUS)

#define AS_GPU_VARIABLE(name) VARIABLE_##name,
enum gpu_variable { GPU_VARIABLES(AS_GPU_VARIABLE) GPU_VARIABLE_COUNT };
INTERNAL const char *const gpu_variable_names[GPU_VARIABLE_COUNT];

/* A GPU, or a partition of one, in AMD's compute driver. That hides those which the cgroup denies. */
struct kfd_node {
    uint64_t unique_id;
    uint32_t gpu_id, domain, location;
    uint32_t number; /* counting the hidden ones too */
};

struct gpu_view {
    uint32_t is_off;       /* by RANKSCOPE_DEVICES=0 */
    uint32_t has_nvidia;   /* the driver's control file is there */
    uint64_t nvidia_files; /* bit N: it may open /dev/nvidiaN */
    uint64_t render_files; /* bit N: it may open /dev/dri/renderD(128 + N) */
    uint32_t kfd_count;
    struct kfd_node kfd_nodes[MAX_GPU_FILES];
    uint32_t set, cut; /* a bit per variable: it is set; its value did not fit */
    char values[GPU_VARIABLE_COUNT][GPU_VALUE_BYTES];
};

void gpu_view_read(struct gpu_view *view);

static inline bool gpu_view_has_any(const struct gpu_view *view)
{
    return view->nvidia_files || view->render_files;
}

/* NULL if it is not set. */
static inline const char *gpu_view_value(const struct gpu_view *view, enum gpu_variable variable)
{
    return view->set >> variable & 1 ? view->values[variable] : NULL;
}

/* Formats a path below /dev, /proc/driver or /sys, which RANKSCOPE_DEVICE_ROOT moves. Returns `path`. */
__attribute__((format(printf, 2, 3))) const char *device_path(char path[DEVICE_PATH_BYTES],
                                                              const char *format, ...);

#endif
