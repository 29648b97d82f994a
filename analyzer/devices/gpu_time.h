/* The time that ranks spent waiting for their GPUs. No GPU call is wrapped, so it is inferred: from samples
 * in the driver, where a waiting thread spins, and from sleep while the GPU was busy. Both are lower bounds.
 */
#ifndef ANALYZER_DEVICES_GPU_TIME_H
#define ANALYZER_DEVICES_GPU_TIME_H

#include "schema/run/run.h"

struct gpu_time {
    bool uses_gpu;         /* or may have; if not, the rest is 0 */
    int64_t driver_ns;     /* of its main thread outside MPI; UNKNOWN if it was not sampled */
    int64_t all_driver_ns; /* likewise, of all its threads */
    int64_t asleep_ns;     /* of blocked_ns: not by its own choice, and no longer than its GPU was busy */
};

bool is_gpu_driver(const char *name); /* of a module, without its directory */

/* Whether samples show NCCL, RCCL or NVSHMEM. Their kernels spin for other ranks, and the GPU reads as busy.
 */
bool run_waits_on_gpus(const struct run *run);

/* One for each of run.processes, or NULL if no rank shows any sign of a GPU. The caller frees them. */
struct gpu_time *gpu_times_compute(const struct run *run);

#endif
