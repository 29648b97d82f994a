#include "collector/base/gate.h"

#include "schema/run/run.h"

#include <errno.h>
#include <limits.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

void gate_set(struct gate *gate, uint32_t value)
{
    RELEASE(gate->value, value);
    syscall(SYS_futex, &gate->value, FUTEX_WAKE_PRIVATE, INT_MAX, NULL, NULL, 0);
}

uint32_t gate_raise(struct gate *gate)
{
    uint32_t value = __atomic_add_fetch(&gate->value, 1, __ATOMIC_ACQ_REL);

    syscall(SYS_futex, &gate->value, FUTEX_WAKE_PRIVATE, INT_MAX, NULL, NULL, 0);
    return value;
}

bool gate_wait(struct gate *gate, uint32_t value, int64_t deadline_ns)
{
    const struct timespec deadline = { deadline_ns / NS_PER_S, deadline_ns % NS_PER_S };

    for (uint32_t seen; (seen = ACQUIRE(gate->value)) < value;)
        if (syscall(SYS_futex, &gate->value, FUTEX_WAIT_BITSET_PRIVATE, seen, &deadline, NULL,
                    FUTEX_BITSET_MATCH_ANY)
                < 0
            && errno != EAGAIN && errno != EINTR)
            return ACQUIRE(gate->value) >= value;
    return true;
}
