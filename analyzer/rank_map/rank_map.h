/* A placement of ranks on the run's own nodes that keeps more of their point-to-point traffic within them.
 * Each node keeps its number of ranks. The same run always gives the same map. */
#ifndef ANALYZER_RANK_MAP_RANK_MAP_H
#define ANALYZER_RANK_MAP_RANK_MAP_H

#include "schema/run/run.h"

struct rank_map {
    uint32_t *node_of;     /* by rank: an index into run.nodes; NULL if there is no map */
    double off_node_bytes; /* under the map, and never more than in the run; NAN if there is none */
    const char
        *why_none; /* completes "There is no rank map, as"; NULL if there is one, or none was looked for */
};

/* The run must have every rank, and their traffic. The caller frees `node_of`. */
struct rank_map rank_map_compute(const struct run *run);

#endif
