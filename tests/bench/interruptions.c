/* What a sample costs the thread that it interrupts. The thread spins on the clock, with the
 * monitor's event on and off in turns, and sums the gaps. Whole runs could not resolve a tenth of a percent.
 */
#include "collector/monitor/sampling/ring.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <time.h>

/* A longer gap is another task's turn, and is left out. */
enum { SHORTEST_NS = 1000, LONGEST_NS = 100000, SPAN_NS = 50000000, ROUNDS = 101 };

static int64_t now_ns(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

static double interrupted_share(struct ring *ring, unsigned long request)
{
    int64_t spun_ns = 0, interrupted_ns = 0;

    ring_free_up_to(ring, ring_head(ring));
    ioctl(ring->fd, request, 0);
    for (int64_t last = now_ns(); spun_ns < SPAN_NS;) {
        const int64_t gap = now_ns() - last;

        last += gap;
        spun_ns += gap < LONGEST_NS ? gap : 0;
        interrupted_ns += gap > SHORTEST_NS && gap < LONGEST_NS ? gap : 0;
    }
    return (double)interrupted_ns / (double)spun_ns;
}

static int compare(const void *left, const void *right)
{
    return (*(const double *)left > *(const double *)right)
           - (*(const double *)left < *(const double *)right);
}

static double median_percent(struct ring *ring)
{
    double added[ROUNDS];

    for (int i = 0; i < ROUNDS; i++) {
        added[i] = interrupted_share(ring, PERF_EVENT_IOC_ENABLE);
        added[i] -= interrupted_share(ring, PERF_EVENT_IOC_DISABLE);
    }
    qsort(added, ROUNDS, sizeof *added, compare);
    return 100 * added[ROUNDS / 2];
}

int main(void)
{
    struct ring ring;
    bool is_gone;
    const char *refusal = ring_open(&ring, 0, &is_gone);

    if (refusal) {
        printf("SKIP: %s\n", refusal);
        return 77;
    }
    printf("%-34s %7.2f%% of a thread's time\n", "samples, in its first 10 s", median_percent(&ring));
    ring_slow_down(&ring);
    printf("%-34s %7.2f%% (target: under 0.3%%)\n", "samples, after that", median_percent(&ring));
    return 0;
}
