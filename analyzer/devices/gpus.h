/* Which of a node's GPUs were the job's, and which rank worked on which. docs/gpus.md gives the rules.
 * Nothing is stored: each function takes a step per rank of the node, and none on a node without GPUs. */
#ifndef ANALYZER_DEVICES_GPUS_H
#define ANALYZER_DEVICES_GPUS_H

#include "analyzer/devices/device_set.h"
#include "base/units.h"

#define QUIET_GPU_SHARE 0.01 /* a GPU that is busy for less of the time does no work to speak of */

enum device_use { DEVICE_OUTSIDE, DEVICE_UNKNOWN, DEVICE_IDLE, DEVICE_USED };
extern const char *const device_use_names[]; /* "outside", "unknown", "idle", "used" */

struct node_gpus {
    const struct node *node;
    device_set granted;     /* by a scheduler or a cgroup */
    device_set used;        /* a rank had a context on it */
    device_set unsure;      /* not in `used`, but ranks may have used it unseen */
    device_set idle;        /* the job could have used it, and neither it nor anybody else did */
    device_set quiet;       /* known to be busy for less than QUIET_GPU_SHARE */
    device_set partitioned; /* as by MIG */
    bool is_import;
    int64_t window_ns; /* of its first rank */
    /* A GPU is held if it was granted, or, where nobody granted any, if the job used it. */
    device_set held;
    int64_t held_count, used_count; /* or UNKNOWN */
    bool requested;                 /* somebody granted GPUs, though it may not be known which */
};

struct node_gpus node_gpus_of(const struct run *run, const struct node *node);
enum device_use gpu_use(const struct node_gpus *gpus, size_t gpu);

struct rank_gpus {
    device_set visible, used; /* valid if known */
    bool knows_visible, knows_used;
    /* Where its work ran: `used` without stray contexts, or else the only GPU that it could see. */
    device_set works_on;
    bool may_use; /* it had a context, or is not known to have had none on a GPU of the job */
};

struct rank_gpus rank_gpus_of(const struct node_gpus *gpus, const struct process *p);

/* `works_on` of each of the node's ranks. The caller frees them. */
device_set *gpus_worked_on(const struct run *run, const struct node_gpus *gpus);

/* Each is NAN unless it was measured for nearly all of the run. `ns` is the time that an energy covers. */
double gpu_utilization(const struct node_gpus *gpus, const struct gpu *gpu); /* 0 to 1 */
double joules_of(const struct node_gpus *gpus, int64_t millijoules, int64_t ns);
/* The job's own, which is NAN where others had the GPU too. */
double gpu_job_utilization(const struct node_gpus *gpus, size_t gpu);

/* As its vendor's tools count it, or else its position among the node's. */
int64_t gpu_number(const struct node *node, size_t gpu);
/* "0-1,3" by those numbers, and "" for none. The caller frees it. */
char *gpu_numbers(const struct node *node, device_set set);

#endif
