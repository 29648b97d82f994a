/* The processes that a rank starts, and theirs: their CPU time and memory are the job's too. */
#ifndef COLLECTOR_MONITOR_PROBES_FAMILY_H
#define COLLECTOR_MONITOR_PROBES_FAMILY_H

#include "collector/monitor/probes/census.h"
#include "collector/monitor/probes/depth.h"

/* Start it zeroed. */
struct family {
    struct descendant *living; /* parents first */
    size_t count;
    uint64_t census_cursor;
    int64_t parent;               /* the rank's, when first seen */
    int64_t kib;                  /* of the living */
    int64_t borrowed_kib;         /* the rest of their RSS: files, shared memory and their parents' pages */
    int64_t reserved_kib;         /* what they have allocated, whether touched or not */
    int64_t span_ns, span_cpu_ns; /* when the current span of child_millicpus began, and cpu_ns then */
    int64_t cpu_ns;               /* of all so far */
    int64_t sampled_cpu_ns;       /* the part that samples saw, which covers orphans that nobody waited for */
    int64_t early_cpu_ns;         /* the part before the window of those that lived on into it */
    int64_t window_end_cpu_ns;    /* cpu_ns at the end of the window so far */
    bool window_closed;
};

void family_sample(struct member *member, enum depth depth);
void family_close_window(struct member *member);
int64_t family_pid(const struct family *family, size_t position); /* among the living */

#endif
