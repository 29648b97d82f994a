/* The processes that stand apart from the rest of their group. */
#ifndef ANALYZER_TOPOLOGY_OUTLIERS_H
#define ANALYZER_TOPOLOGY_OUTLIERS_H

#include "analyzer/analysis.h"

/* Work is useful time, or CPU time in a run that has no useful time. */
enum { OUTLIER_MORE_WORK = 1, OUTLIER_LESS_WORK = 2, OUTLIER_MEMORY = 4, OUTLIER_ACTIVITY = 8 };

/* A set of those bits for each of run.processes. The caller frees it. */
uint8_t *outliers_compute(const struct analysis *analysis);

#endif
