/* Which events to count: those of RANKSCOPE_EVENTS, then cycles and instructions. */
#ifndef COLLECTOR_THREADS_EVENTS_H
#define COLLECTOR_THREADS_EVENTS_H

#include "collector/snapshot.h"

/* `list` may be NULL. Events that are not worth trying come with a refusal. Returns their number. */
size_t events_choose(const char *list, struct event_record events[MOST_EVENTS]);

/* Refuses the default events if the kernel offers no hardware counter. Cheap, where loading PAPI is not. */
void events_probe_hardware(struct event_record *events, size_t count);

void events_refuse(struct event_record *events, size_t count, const char *reason); /* all that are left */
size_t events_left(const struct event_record *events, size_t count);

#endif
