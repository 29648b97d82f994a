/* Sleeps whose length the program chose. Between failed polls they are waiting; see mpi/meter.c. */
#include "collector/rank/io/files.h"
#include "collector/rank/io/next.h"

__attribute__((noinline)) static word timed(PARAMETERS(5), libc_function next)
{
    struct meter *meter = this_meter;
    const uint64_t began = clock_ticks();

    /* No look may see a sleep after a failed poll before the next call has shown what it was. */
    if (!meter->poll_ended || !meter->slept)
        pauses_leave(meter, PLACE_PROGRAM, began);
    STORE(meter->pauses.sleep.began, began);
    word result = next(ARGUMENTS(5));
    const uint64_t now = clock_ticks(), ticks = now > began ? now - began : 0;

    STORE(meter->pauses.sleep.began, 0);
    ADD(meter->pauses.sleep.ticks, ticks);
    if (meter->poll_ended)
        ADD(meter->slept, ticks);
    else
        pauses_leave(meter, PLACE_PROGRAM, now);
    return result;
}

#define WRAPPER(name, count, only_sleeps)                          \
    LIBC_WRAPPER(word, name, PARAMETERS(count))                    \
    {                                                              \
        const libc_function next = libc_next(LIBC_##name);         \
        const word a[5] = { ARGUMENTS(count) };                    \
                                                                   \
        if (!(only_sleeps) || !this_meter || !files_are_watched()) \
            return next(ARGUMENTS(count));                         \
        return timed(a[0], a[1], a[2], a[3], a[4], next);          \
    }
SLEEP_CALLS(WRAPPER)

/* Spin locks yield too, so a yield is timed only after a failed poll. */
LIBC_WRAPPER(word, sched_yield, void)
{
    const libc_function next = libc_next(LIBC_sched_yield);

    if (!this_meter || !this_meter->poll_ended || !files_are_watched())
        return next(NULL);
    return timed(NULL, NULL, NULL, NULL, NULL, next);
}
