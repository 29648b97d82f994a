/* Work of a known length, for C and C++. */
#ifndef TESTS_PROGRAMS_HOT_BURN_H
#define TESTS_PROGRAMS_HOT_BURN_H

#include <time.h>

#define INLINE static inline __attribute__((always_inline))
#define APART __attribute__((noinline))

INLINE double cpu_seconds(void)
{
    struct timespec now;

    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* Computes in the calling function's own code, and returns the CPU time that this took. */
INLINE double burn(double seconds)
{
    const double start = cpu_seconds();
    volatile double sum = 1;
    double spent;

    do {
        for (int i = 0; i < 30000; i++)
            sum = sum * 0.5 + 1;
    } while ((spent = cpu_seconds() - start) < seconds);
    return spent;
}

#endif
