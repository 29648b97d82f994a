/* The node itself: its name, hardware, memory, disk, and what the scheduler granted on it. */
#ifndef COLLECTOR_MONITOR_HOST_MACHINE_H
#define COLLECTOR_MONITOR_HOST_MACHINE_H

#include "schema/run/hardware.h"

/* Changes the environment, so call it before there are threads. */
void machine_prepare(void);

/* Gives `run` its one node and, if hwloc can tell, its topology. Returns -1 when memory runs out. */
int machine_describe(struct run *run, const char *directory);

/* The caller destroys it. NULL if hwloc cannot tell. */
hwloc_topology_t machine_load_topology(enum hwloc_type_filter_e devices);

/* "0-3,8", owned by `run`; NULL for an empty set. */
const char *machine_cpu_list(struct run *run, hwloc_const_bitmap_t cpus);

#endif
