/* GPUs and network cards for the runs of synthetic.h. */
#ifndef TESTS_SUPPORT_SYNTHETIC_DEVICES_H
#define TESTS_SUPPORT_SYNTHETIC_DEVICES_H

#include "tests/support/synthetic.h"

/* A member left at zero takes the default in brackets. */
struct synthetic_gpus {
    size_t count;           /* per node [4] */
    double busy;            /* the utilization of one that a rank uses [0.8] */
    enum gpu_vendor vendor; /* [GPU_NVIDIA] */
    const int *numa;        /* the domain of each [evenly, in order] */
};

/* Gives every node granted GPUs that all its ranks see, and deals them to the ranks in blocks. Call
 * synthetic_slurm() first, if Slurm is to have granted them. */
void synthetic_gpus(struct run *run, struct synthetic_gpus shape);

/* The rank sees and uses these GPUs, as positions such as "0-1". NULL is unknown. */
void synthetic_use_gpus(struct run *run, int64_t rank, const char *visible, const char *used);
/* Sets each GPU's figures from who uses it now. */
void synthetic_settle_gpus(struct run *run, double busy);
/* Gives the rank samples: that many seconds in CUDA's driver, and the rest of its useful time elsewhere. */
void synthetic_spin_for_gpu(struct run *run, int64_t rank, double seconds);

/* Gives every node cards in these domains, with a link, and each rank a near one, or else the first. */
void synthetic_nics(struct run *run, enum nic_kind kind, size_t count, const int *numa);

/* All of that, for make_run. `how` is "even", "piled" (all ranks on GPU 0), "far" (in reverse order), "idle"
 * (no rank uses any) or "mig". Returns false for any other word. */
bool synthetic_gpu_job(struct run *run, size_t gpus_per_node, const char *how);

#endif
