/* The rank's tie to its monitor: the block that they share, and requests. Every wait in here has a limit,
 * and no descriptor stays open past a call. */
#ifndef COLLECTOR_RANK_LINK_H
#define COLLECTOR_RANK_LINK_H

#include "base/error.h"
#include "collector/shared/block.h"

/* NULL until a monitor has been given one, and in a forked child. */
INTERNAL struct block *block;

/* In the block if there is one, and otherwise in the process's own memory. */
INTERNAL struct rank_record *record;
INTERNAL struct thread_table *threads;

/* Held while a thread changes `threads`, or they move. Nothing else is locked or awaited under it. */
INTERNAL pthread_mutex_t threads_lock;

/* Moves the record and the threads into a new block, and hands that to the monitor at `address` or the next
 * free one, starting it if need be. The previous block is withdrawn. With `confirm`, it also waits until the
 * monitor has taken the block. Call it before the window opens, on the thread that started MPI. */
int link_attach(unsigned *address, bool confirm, struct error *err);

/* Tells the monitor to forget this rank. */
void link_withdraw(void);

/* Asks the monitor to look at the rank now, and waits for it. False if it is dead or took too long.
 * Safe in a signal handler, from which programs do call exit(). */
bool link_ask(int limit_ms);

/* Whether the monitor ended within the limit. */
bool link_await_end(int limit_ms);

/* In a forked child. */
void link_forget(void);

#endif
