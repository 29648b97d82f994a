/* The job's GPUs together, and the energy that its nodes took. Unknown figures are UNKNOWN or NAN. */
#ifndef ANALYZER_DEVICES_TOTALS_H
#define ANALYZER_DEVICES_TOTALS_H

#include "analyzer/devices/gpus.h"

#include <math.h>

/* Over the GPUs that the job held. */
struct device_totals {
    bool has_gpus;  /* it held any */
    bool uses_gpus; /* some rank did, or may have */
    bool requested; /* a scheduler or a cgroup granted them */
    bool partitioned;
    const char *model;      /* NULL unless all are the same */
    const char *unmeasured; /* why some of their use is unknown, or NULL */
    int64_t most_ranks;     /* that worked on one GPU; UNKNOWN if none is known to have */

    /* Of those that ranks used or may have used. */
    double mean_busy, least_busy, most_busy;
    int64_t peak_memory_bytes, memory_bytes; /* of the fullest */

    double gpu_joules;
    double cpu_joules, node_joules; /* of whole sockets and whole nodes, whoever else ran there */
};

struct device_totals device_totals_of(const struct run *run);

/* How many of the node's ranks worked on each of its GPUs and on no other. Returns the largest count. */
size_t count_ranks_on_gpus(const struct run *run, const struct node_gpus *gpus,
                           size_t ranks[RUN_MAX_DEVICES]);

/* How many GPUs the job kept busy on the node, on average. NAN if that is unknown for any that it held. */
double node_busy_gpus(const struct node_gpus *gpus);

#endif
