/* Time in ticks: the CPU's counter where the kernel trusts it, otherwise nanoseconds. */
#ifndef COLLECTOR_SHARED_CLOCK_H
#define COLLECTOR_SHARED_CLOCK_H

#include "base/numbers.h"
#include "collector/shared/common.h"

#include <time.h>

INTERNAL bool clock_uses_counter;

/* UNKNOWN if the clock cannot be read, as with that of a thread that has ended. */
int64_t clock_ns(clockid_t clock);

static inline int64_t clock_after_ms(int64_t ms)
{
    return clock_ns(CLOCK_MONOTONIC) + ms * NS_PER_MS;
}

/* One moment on both clocks. */
struct instant {
    uint64_t ticks;
    int64_t ns; /* CLOCK_MONOTONIC */
};

/* Chooses the source of ticks. Call it before any are taken. */
void clock_start(void);

struct instant clock_now(void);

/* It sharpens as the two move apart. 1 if they make no sense. */
double clock_ns_per_tick(struct instant earlier, struct instant later);

HOT uint64_t clock_ticks(void)
{
    if (UNLIKELY(!clock_uses_counter))
        return (uint64_t)clock_ns(CLOCK_MONOTONIC);
#if defined(__x86_64__)
    return __builtin_ia32_rdtsc();
#elif defined(__aarch64__)
    uint64_t ticks;
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
    return ticks;
#else
    return 0;
#endif
}

/* A read of the counter does not wait for earlier instructions, so their last 100 ns or so would be timed as
 * part of whatever follows. This waits for them, which itself takes about 10 ns. */
HOT void clock_await_earlier_work(void)
{
#if defined(__x86_64__)
    __builtin_ia32_lfence();
#elif defined(__aarch64__)
    __asm__ volatile("isb" ::: "memory");
#endif
}

/* A total of ticks in one word, so that another thread reads it whole even while it runs:
 * twice the total, or while running, twice (total - start) plus one. */
struct stopwatch {
    uint64_t word;
};

HOT void stopwatch_start(struct stopwatch *watch, uint64_t now)
{
    STORE(watch->word, watch->word - 2 * now + 1);
}

HOT void stopwatch_stop(struct stopwatch *watch, uint64_t now)
{
    STORE(watch->word, watch->word + 2 * now - 1);
}

HOT void stopwatch_add(struct stopwatch *watch, uint64_t ticks)
{
    STORE(watch->word, watch->word + 2 * ticks);
}

HOT bool stopwatch_running(const struct stopwatch *watch)
{
    return LOAD(watch->word) & 1;
}

HOT uint64_t stopwatch_read(const struct stopwatch *watch, uint64_t now)
{
    uint64_t seen = LOAD(watch->word);
    int64_t twice = (int64_t)(seen & 1 ? seen + 2 * now : seen);

    return twice > 0 ? (uint64_t)twice / 2 : 0; /* it may have been started just after `now` */
}

#endif
