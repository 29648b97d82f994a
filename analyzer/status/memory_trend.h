/* Each node's memory over time. */
#ifndef ANALYZER_STATUS_MEMORY_TREND_H
#define ANALYZER_STATUS_MEMORY_TREND_H

#include "analyzer/status/status.h"

struct memory_series {
    int64_t step_ns;
    size_t count;                 /* 0 if a rank of the node has no timeline */
    double bytes[TIMELINE_STEPS]; /* at each step's end; a rank whose timeline is shorter keeps its last */
};

struct memory_series node_memory_series(const struct run *run, const struct node *node);

/* The part of status_compute() that fills in the memory figures. */
void status_add_memory_trend(struct status *status, const struct run *run);

#endif
