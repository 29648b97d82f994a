/* Has the node's places named. Debug data may be huge or damaged, so another process reads it, within limits
 * on time and memory, and nothing but the last write waits for it. */
#ifndef COLLECTOR_MONITOR_CODE_NAMES_H
#define COLLECTOR_MONITOR_CODE_NAMES_H

#include "schema/run/run.h"

/* After a write: starts on the places of that run, unless it has done so lately. */
void names_follow(const struct run *run);

/* A rank has ended: starts on all places that want a name, beside any search that is under way. */
void names_hurry(void);

/* The same, and waits a moment for the answers. */
void names_finish(void);

#endif
