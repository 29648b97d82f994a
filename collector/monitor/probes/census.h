/* The processes that start on this node. Not every kernel lists a process's children, and reading all of
 * /proc is dear, so the census looks only at the pids that were handed out since it last did. */
#ifndef COLLECTOR_MONITOR_PROBES_CENSUS_H
#define COLLECTOR_MONITOR_PROBES_CENSUS_H

#include "collector/shared/common.h"

struct birth {
    int32_t pid, parent;
    int64_t start_ticks;
};

/* Calls `hear` for each process that started after `ancestor`, parents first, from `*cursor` on. The cursor
 * starts at 0. Any thread may call it. */
void census_read(int64_t ancestor, uint64_t *cursor, void (*hear)(void *listener, struct birth birth),
                 void *listener);

#endif
