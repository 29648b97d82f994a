#include "collector/base/clock.h"

#include "collector/base/procfs.h"
#include "schema/run/run.h"

#include <string.h>

bool clock_uses_counter;

struct instant {
    uint64_t ticks;
    int64_t ns;
};

static struct instant origin;

int64_t clock_ns(clockid_t clock)
{
    struct timespec now;
    return clock_gettime(clock, &now) == 0 ? now.tv_sec * NS_PER_S + now.tv_nsec : UNKNOWN;
}

static bool counter_is_trustworthy(void)
{
#if defined(__x86_64__)
    /* The kernel drops "tsc" from this list if it drifts, stops in idle, or differs between CPUs. */
    char sources[256];
    return read_text("/sys/devices/system/clocksource/clocksource0/available_clocksource", sources,
                     sizeof sources)
           && strstr(sources, "tsc ");
#elif defined(__aarch64__)
    return true; /* the architecture requires one constant-rate counter for all CPUs */
#else
    return false;
#endif
}

/* The tightest of a few tries, in case one is interrupted between its readings. */
static struct instant both_clocks(void)
{
    struct instant best = { 0 };
    uint64_t tightest = UINT64_MAX;

    for (int i = 0; i < 3; i++) {
        uint64_t before = clock_ticks();
        int64_t ns = clock_ns(CLOCK_MONOTONIC);
        uint64_t width = clock_ticks() - before;

        if (width < tightest) {
            tightest = width;
            best = (struct instant){ before + width / 2, ns };
        }
    }
    return best;
}

void clock_start(void)
{
    clock_uses_counter = counter_is_trustworthy();
    origin = both_clocks();
}

double clock_ns_per_tick(void)
{
    struct instant now;

    if (!clock_uses_counter)
        return 1;
    do
        now = both_clocks();
    while (now.ns - origin.ns < NS_PER_MS / 10);
    return (double)(now.ns - origin.ns) / (double)(now.ticks - origin.ticks);
}
