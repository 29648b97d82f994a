/* How often a node writes its part. */
#ifndef COLLECTOR_NODE_PACE_H
#define COLLECTOR_NODE_PACE_H

#include "collector/base/common.h"
#include "schema/run/run.h"

enum { JOB_WRITES_A_SECOND = 200 };

/* A crash may lose the last second or tenth of the run, and 60 s at most. Four fifths of that leaves time for
 * gathering and writing. A job of many nodes writes less often, to spare the file system. */
static inline int64_t pace_interval_ns(int64_t age_ns, int64_t nodes)
{
    int64_t loss = age_ns / 10 < NS_PER_S        ? NS_PER_S
                   : age_ns / 10 > 60 * NS_PER_S ? 60 * NS_PER_S
                                                 : age_ns / 10;
    int64_t spread = nodes * (NS_PER_S / JOB_WRITES_A_SECOND);

    return spread > loss * 4 / 5 ? spread : loss * 4 / 5;
}

/* Nodes start together, so their first writes are spread out by rank. The later ones keep that distance. */
static inline int64_t pace_first_delay_ns(int64_t rank, int64_t world_size, int64_t nodes)
{
    return nodes <= JOB_WRITES_A_SECOND ? 0 : nodes * rank / world_size * (NS_PER_S / JOB_WRITES_A_SECOND);
}

#endif
