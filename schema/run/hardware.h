/* A hwloc topology as a run stores it. */
#ifndef SCHEMA_RUN_HARDWARE_H
#define SCHEMA_RUN_HARDWARE_H

#include "schema/run/run.h"

#include <hwloc.h>

/* Fills `out` with memory that `run` owns. Returns -1 when memory runs out. */
int hardware_describe(struct run *run, hwloc_topology_t loaded, struct topology *out);

#endif
