/* A thread for each rank. It sleeps on the rank's lifeline, and wakes when the rank asks for something or
 * dies, and when a sample is due. It touches no file system but /proc, so a slow disk delays no rank. */
#ifndef COLLECTOR_MONITOR_WATCHER_H
#define COLLECTOR_MONITOR_WATCHER_H

#include "collector/monitor/member.h"

/* The thread's routine. Its argument is a member that has joined the node. */
void *watcher_run(void *argument);

/* Brings all of a member's figures up to date, for a write. The caller holds its lock. */
void watcher_look_closely(struct member *member);

#endif
