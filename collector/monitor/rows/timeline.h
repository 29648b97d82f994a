/* A rank's useful time and memory in equal steps. When they run out, each pair becomes one. Start it zeroed.
 */
#ifndef COLLECTOR_MONITOR_ROWS_TIMELINE_H
#define COLLECTOR_MONITOR_ROWS_TIMELINE_H

#include "collector/shared/common.h"
#include "schema/run/run.h"

#define FIRST_STEP_NS (100 * NS_PER_MS)

struct timeline {
    unsigned doublings;
    size_t count;
    int64_t useful_ns[TIMELINE_STEPS]; /* in all, up to each step's end */
    uint32_t memory_kib[TIMELINE_STEPS];
    int64_t sampled_ns, sampled_useful_ns;
};

int64_t timeline_step_ns(const struct timeline *timeline);
int64_t timeline_due_ns(const struct timeline *timeline); /* the end of the current step */

/* Closes every step that has ended by `elapsed_ns`. Samples come late, so it interpolates from the last. */
void timeline_extend(struct timeline *timeline, int64_t elapsed_ns, int64_t useful_ns, uint32_t memory_kib);

size_t timeline_export(const struct timeline *timeline, uint32_t *useful_permille, uint32_t *memory_kib);

#endif
