/* Counts each MPI call at its call path.
 *
 * A path is unwound once, which shows where on the stack its return addresses are kept. A later call from the
 * same instruction and stack depth only compares those few words, so the counts are exact. */
#ifndef COLLECTOR_RANK_SITES_SITES_H
#define COLLECTOR_RANK_SITES_SITES_H

#include "collector/shared/meter.h"

/* After meter_enter(). `caller` and `frame` are the wrapper's return address and frame. */
void sites_enter(struct meter *meter, enum call_id id, const void *caller, const void *frame);

/* After the meter has closed the call, at `now`. One of these two ends each call. */
void sites_leave_pending(struct meter *meter, uint64_t now); /* a failed poll, or the start of a request */
/* The call's size is the payload since a call last completed, plus `expected` elements to be received.
 * `peer` is the world rank that it names, or negative. */
void sites_leave(struct meter *meter, uint64_t now, uint64_t expected, int peer);

#endif
