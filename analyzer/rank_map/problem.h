/* A run as the search for a rank map sees it: who talks to whom, and what each node may be given. */
#ifndef ANALYZER_RANK_MAP_PROBLEM_H
#define ANALYZER_RANK_MAP_PROBLEM_H

#include "schema/run/run.h"

enum { LOAD_WORK, LOAD_MEMORY, LOAD_COUNT };

struct loads {
    double of[LOAD_COUNT]; /* nanoseconds of computing, and bytes; 0 if unknown */
};

struct link {
    uint32_t peer;
    double bytes; /* both ways together */
};

struct map_problem {
    uint32_t ranks, nodes;
    struct link *links;   /* each is listed at both its ends */
    size_t *first_link;   /* ranks + 1 */
    struct loads *loads;  /* by rank */
    uint32_t *first_seat; /* nodes + 1: node n holds first_seat[n + 1] - first_seat[n] ranks */
    struct loads *limits; /* by node; above 0, and the placement that ran is within them */
};

/* A rank's links end where those of the next begin. */
static inline const struct link *links_of(const struct map_problem *problem, uint32_t rank)
{
    return problem->links + problem->first_link[rank];
}

/* The run must have every rank. */
struct map_problem map_problem_of(const struct run *run);
void map_problem_clear(struct map_problem *problem);

/* In these, `node_of` gives each rank's node. */
double map_off_node_bytes(const struct map_problem *problem, const uint32_t *node_of);

/* Fills `node_of` so that each node has exactly its number of ranks. With `weighed` it also aims at the
 * limits, but may miss them. METIS may print or abort, so this is for a child process. */
bool map_bisect(const struct map_problem *problem, bool weighed, uint32_t *node_of);

/* Swaps pairs of ranks until the nodes are within their limits, and then while that keeps more bytes on their
 * nodes. Returns whether the limits were met. */
bool map_improve(const struct map_problem *problem, uint32_t *node_of);

/* Replaces the placement that ran, in `node_of`, by the best that is found. Returns false if the search died.
 */
bool map_search(const struct map_problem *problem, uint32_t *node_of);

#endif
