#include "collector/shared/lifeline.h"

#include "base/numbers.h"

#include <limits.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

void futex_wait(const uint32_t *futex, uint32_t value, int64_t deadline_ns)
{
    const struct timespec deadline = { deadline_ns / NS_PER_S, deadline_ns % NS_PER_S };

    syscall(SYS_futex, futex, FUTEX_WAIT_BITSET, value, &deadline, NULL, FUTEX_BITSET_MATCH_ANY);
}

void futex_wake(const uint32_t *futex)
{
    syscall(SYS_futex, futex, FUTEX_WAKE, INT_MAX, NULL, NULL, 0);
}

void lifeline_hold(struct lifeline *line)
{
    pthread_mutexattr_t robust;

    pthread_mutexattr_init(&robust);
    pthread_mutexattr_setpshared(&robust, PTHREAD_PROCESS_SHARED);
    pthread_mutexattr_setrobust(&robust, PTHREAD_MUTEX_ROBUST);
    if (pthread_mutex_init(&line->mutex, &robust) == 0)
        pthread_mutex_lock(&line->mutex);
}

void lifeline_let_go(struct lifeline *line)
{
    pthread_mutex_unlock(&line->mutex);
}

bool lifeline_is_cut(const struct lifeline *line)
{
    return ACQUIRE(line->futex) & FUTEX_OWNER_DIED;
}

void lifeline_wait(struct lifeline *line, int64_t deadline_ns)
{
    uint32_t seen = __atomic_or_fetch(&line->futex, FUTEX_WAITERS, __ATOMIC_ACQ_REL);

    if (!(seen & FUTEX_OWNER_DIED))
        futex_wait(&line->futex, seen, deadline_ns);
}

void lifeline_ring(struct lifeline *line)
{
    futex_wake(&line->futex);
}
