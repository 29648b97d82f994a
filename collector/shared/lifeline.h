/* Tells one process at once that a thread of another has died, with no descriptor, and lets it be woken.
 *
 * It is a robust mutex that nobody else ever locks. When its holder dies or calls exec, the kernel marks the
 * mutex's first word and wakes a waiter (Documentation/locking/robust-futex-ABI.rst). */
#ifndef COLLECTOR_SHARED_LIFELINE_H
#define COLLECTOR_SHARED_LIFELINE_H

#include "collector/shared/common.h"

#include <pthread.h>

struct lifeline {
    union {
        pthread_mutex_t mutex;
        uint32_t futex;
    };
};

/* By the thread whose life it shows. Letting go does not cut it. */
void lifeline_hold(struct lifeline *line);
void lifeline_let_go(struct lifeline *line);

bool lifeline_is_cut(const struct lifeline *line);

/* Returns when the line is cut or rung, or at the deadline. A ring while nobody waits is lost. */
void lifeline_wait(struct lifeline *line, int64_t deadline_ns);
void lifeline_ring(struct lifeline *line);

/* The same for any word in shared memory, while it holds `value`. Deadlines are on CLOCK_MONOTONIC. */
void futex_wait(const uint32_t *futex, uint32_t value, int64_t deadline_ns);
void futex_wake(const uint32_t *futex);

#endif
