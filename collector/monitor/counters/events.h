/* Which events to count: those of RANKSCOPE_EVENTS, then cycles and instructions. */
#ifndef COLLECTOR_MONITOR_COUNTERS_EVENTS_H
#define COLLECTOR_MONITOR_COUNTERS_EVENTS_H

#include "collector/monitor/counters/counters.h"

/* `list` may be NULL. Events that are not worth trying come with a refusal. Returns their number. */
size_t events_choose(const char *list, bool program_uses_papi, struct event_record events[MAX_EVENTS]);

/* Refuses the default events if the kernel offers no hardware counter. Cheap, where loading PAPI is not. */
void events_probe_hardware(struct event_record *events, size_t count);

void events_refuse(struct event_record *events, size_t count, const char *reason); /* all that are left */
size_t events_left(const struct event_record *events, size_t count);

#endif
