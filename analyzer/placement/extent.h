/* How much of a node's hardware a CPU mask covers, in time proportional to the mask. */
#ifndef ANALYZER_PLACEMENT_EXTENT_H
#define ANALYZER_PLACEMENT_EXTENT_H

#include "schema/run/run.h"

#include <hwloc.h>

struct extent {
    size_t cpus, cores, numa; /* that the hardware has */
    size_t foreign;           /* CPUs of the mask that it lacks */
};

struct cpu_map *cpu_map_new(void); /* the caller frees it with free() */
/* Call before the next two. NULL stands for hardware without CPUs. */
void cpu_map_use(struct cpu_map *map, const struct topology *hardware);

int64_t cpu_map_position(const struct cpu_map *map, int cpu); /* in hardware->cpus, or UNKNOWN */
struct extent cpu_map_extent(struct cpu_map *map, hwloc_const_bitmap_t mask);

#endif
