/* PAPI counters for each thread. PAPI lives in a module, on a thread of ours, and is attached to the
 * program's threads from there. After counting_start(), call these only with the registry's lock held. */
#ifndef COLLECTOR_THREADS_COUNTING_H
#define COLLECTOR_THREADS_COUNTING_H

#include "collector/snapshot.h"

/* Call before MPI_Init. PAPI is loaded only if there is something to count. */
void counting_start(char **environment);

int counting_attach(int64_t tid); /* a set, or -1 */
void counting_read(int set, int64_t counts[MOST_EVENTS]);
size_t counting_events(struct event_record events[MOST_EVENTS]);
void counting_stop(void);

#endif
