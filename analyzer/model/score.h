/* The search for the best-scoring placements of a fixed number of processes on a fixed number of hosts. */
#ifndef ANALYZER_MODEL_SCORE_H
#define ANALYZER_MODEL_SCORE_H

#include "analyzer/model/groups.h"
#include "analyzer/model/load.h"

/* `capacities` holds the most processes for one host of each group, and must allow a placement on the master
 * host and exactly `other_hosts` more. On return the first is the master host's count, and the others are
 * lowered so that every placement within them has the best score. */
void keep_best_score(const struct task *task, const struct groups *groups, int64_t other_hosts,
                     int64_t *capacities);

#endif
