/* The node's writer: a thread in one of its ranks, which gathers snapshots and has the recorder write them.
 */
#ifndef COLLECTOR_NODE_WRITER_H
#define COLLECTOR_NODE_WRITER_H

#include "collector/node/wire.h"
#include "collector/recorder/recorder.h"

/* Takes over the listening socket. `identity` must not change until writer_stop(). Returns 0 or an errno. */
int writer_start(int listener, const struct identity *identity, struct greeting inherited);

bool writer_is_here(void);

/* Does nothing in a process without a writer. False if the thread is stuck. */
bool writer_stop(enum writer_end how);

/* In a forked child. */
void writer_forget(void);

#endif
