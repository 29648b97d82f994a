#include "collector/shared/clock.h"

#include "base/numbers.h"
#include "collector/shared/procfs.h"

#include <string.h>

bool clock_uses_counter;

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
struct instant clock_now(void)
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
}

double clock_ns_per_tick(struct instant earlier, struct instant later)
{
    return earlier.ns >= 0 && later.ns > earlier.ns && later.ticks > earlier.ticks
               ? (double)(later.ns - earlier.ns) / (double)(later.ticks - earlier.ticks)
               : 1;
}
