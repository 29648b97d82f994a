/* A hwloc topology as a run stores it. */
#ifndef SCHEMA_RUN_HARDWARE_H
#define SCHEMA_RUN_HARDWARE_H

#include "schema/run/run.h"

#include <hwloc.h>

/* Fills `out` with memory that `run` owns. Returns -1 when memory runs out. */
int hardware_describe(struct run *run, hwloc_topology_t loaded, struct topology *out);

/* The NUMA domain of all these CPUs, as in the column `numa`; UNKNOWN if they lie in several. */
int64_t hardware_numa_of(hwloc_topology_t loaded, hwloc_const_cpuset_t cpus);

#endif
