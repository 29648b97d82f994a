/* PAPI counters, attached to the ranks' threads from outside. Any thread may call these. */
#ifndef COLLECTOR_MONITOR_COUNTERS_COUNTING_H
#define COLLECTOR_MONITOR_COUNTERS_COUNTING_H

#include "collector/monitor/counters/counters.h"
#include "schema/run/run.h"

/* Settles which events are counted, at its first call. */
void counting_start(bool program_uses_papi);

int counting_attach(int64_t tid); /* a set, or -1 */

/* In the order of the events. Leaves `counts` alone if the set is -1 or cannot be read. */
void counting_read(int set, int64_t counts[MAX_EVENTS]);

/* Fills run->events. False when memory runs out. */
bool counting_describe(struct run *run);

#endif
