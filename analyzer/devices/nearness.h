/* Bringing ranks and their devices together on one node: by choosing devices, or by choosing CPUs. */
#ifndef ANALYZER_DEVICES_NEARNESS_H
#define ANALYZER_DEVICES_NEARNESS_H

#include "analyzer/devices/device_set.h"
#include "base/cpulist.h"
#include "launchers/common/words.h"

/* The CPUs that each of a node's GPUs, or each of its network cards, is near. NULL where that is unknown. */
struct nearness {
    struct cpulists *lists;                        /* borrowed */
    hwloc_const_bitmap_t closest[RUN_MAX_DEVICES]; /* as recorded: on Frontier, those of one cache */
    hwloc_const_bitmap_t cpus[RUN_MAX_DEVICES];    /* with the rest of their NUMA domain */
};

struct nearness nearness_of_gpus(const struct run *run, const struct node *node, struct cpulists *lists);
struct nearness nearness_of_nics(const struct run *run, const struct node *node, struct cpulists *lists);

/* Those of `devices` that the process is not known to be bound away from. */
device_set near_devices(const struct nearness *near, const struct process *p, device_set devices);

static inline bool is_far(const struct nearness *near, const struct process *p, device_set devices)
{
    return devices && !near_devices(near, p, devices);
}

/* Whether none of the process's CPUs shares a socket with the device. */
bool is_on_other_socket(const struct run *run, const struct nearness *near, const struct process *p,
                        size_t device);

/* The CPUs that ranks may be bound to. The caller frees them with hwloc_bitmap_free(). */
hwloc_bitmap_t bindable_cpus(const struct run *run, const struct node *node, struct cpulists *lists);

/* Adds to `cpus` a CPU list for each of the node's ranks: cores of its own near its `devices`, which has a
 * set per rank of the node. `widths` is as in struct binding. A rank keeps the cores that its threads had, or
 * gets `least_cores` if that is more. Returns false if they do not fit. */
bool bind_near(const struct run *run, const struct node *node, const struct nearness *near,
               const device_set *devices, const uint32_t *widths, size_t least_cores, struct words *cpus);

#endif
