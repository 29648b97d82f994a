#ifndef COLLECTOR_MONITOR_ROWS_REGIONS_H
#define COLLECTOR_MONITOR_ROWS_REGIONS_H

#include "collector/monitor/member.h"

/* A part of describe_member(), for a process whose window has opened. It also adds to the run's region names
 * and notes, which nothing else may have filled. */
bool describe_regions(struct run *run, struct process *p, const struct member *member);

#endif
