/* For binding.c: a node's threads gathered by CPU mask, and which masks held too many. */
#ifndef ANALYZER_PLACEMENT_CPU_MASKS_H
#define ANALYZER_PLACEMENT_CPU_MASKS_H

#include "analyzer/placement/binding.h"

/* Sets the node's seats, occupants and workers, and its processes' widths. */
void cpu_masks_fill(struct binding *binding, const struct run *run, size_t node);

/* `seated_cpus` is how many CPUs the seats cover together. */
void cpu_masks_judge(struct node_binding *node, size_t seated_cpus);

#endif
