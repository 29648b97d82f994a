/* Each rank's one background thread. It keeps the timeline, sends snapshots to the node's writer when they
 * are due, and starts a writer in this process if the node has none. */
#ifndef COLLECTOR_NODE_AGENT_H
#define COLLECTOR_NODE_AGENT_H

#include <stdbool.h>

/* Returns once the rank has joined its node. False if it will not be recorded; the reason has been given. */
bool agent_start(void);

/* Asks for a snapshot now, and waits up to `limit_ms` for the writer to take it. Safe in a signal handler. */
void agent_report(int limit_ms);

/* With `leave`, the writer forgets this rank. False if the thread is stuck. */
bool agent_stop(bool leave);

#endif
