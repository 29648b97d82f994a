#include "collector/mpi/meter.h"

#include <sys/mman.h>
#include <sys/resource.h>

THREAD_LOCAL struct meter *this_meter;
struct gap_limits gap_limits;

/* An empty polling loop costs a clock reading and a few calls and returns; Fortran's bindings add about
 * 20 ns. Real work between probes has been seen in pieces of 130 ns, and must stay work. */
enum { LOOP_ALLOWANCE_NS = 45, SLOW_GAP_NS = 5000, INTERRUPTION_NS = 300000 };

void meter_calibrate(void)
{
    enum { READS = 32 };
    double ns_per_tick = clock_ns_per_tick();
    uint64_t least = UINT64_MAX;

    for (int round = 0; round < 8; round++) {
        uint64_t first = clock_ticks(), last = first;
        for (int i = 0; i < READS; i++)
            last = clock_ticks();
        if (last - first < least)
            least = last - first;
    }
    /* One tick more, for counters as coarse as Arm's 25 MHz. */
    gap_limits.empty = 2 * least / READS + (uint64_t)(LOOP_ALLOWANCE_NS / ns_per_tick) + 1;
    gap_limits.slow = (uint64_t)(SLOW_GAP_NS / ns_per_tick);
    gap_limits.interruption = (uint64_t)(INTERRUPTION_NS / ns_per_tick);
}

/* Mapped rather than allocated, so that only the pages in use cost memory. */
struct meter *meter_new(void)
{
    void *pages =
        mmap(NULL, sizeof(struct meter), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return pages == MAP_FAILED ? NULL : pages;
}

void meter_free(struct meter *meter)
{
    traffic_release(&meter->traffic);
    munmap(meter, sizeof *meter);
}

void meter_add(struct meter *sum, const struct meter *from, uint64_t now)
{
    for (int id = 0; id < CALL_COUNT; id++) {
        uint64_t count = ACQUIRE(from->calls[id].count);
        if (!count)
            continue;
        sum->calls[id].count += count;
        sum->calls[id].ticks += ACQUIRE(from->calls[id].ticks);
        sum->calls[id].bytes += LOAD(from->calls[id].bytes);
    }

    uint32_t open = ACQUIRE(from->call);
    uint64_t entered = LOAD(from->entered);
    if (open != CALL_NONE && open < CALL_Init && entered < now) {
        sum->calls[open].count++;
        sum->calls[open].ticks += now - entered;
    }
    traffic_add(&sum->traffic, &from->traffic);
}

static void thread_usage(int64_t *cpu_ns, int64_t *sleeps)
{
    struct rusage usage;

    getrusage(RUSAGE_THREAD, &usage);
    *sleeps = usage.ru_nvcsw;
    *cpu_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
}

void meter_note_spin(struct meter *meter)
{
    thread_usage(&meter->spin_cpu_ns, &meter->spin_sleeps);
}

/* A rank that polls on a shared CPU is often preempted between two polls. That gap is still waiting:
 * the thread neither slept nor ran in it. */
bool meter_was_interrupted(const struct meter *meter, uint64_t gap)
{
    int64_t cpu_ns, sleeps;

    if (gap < gap_limits.interruption)
        return false;
    thread_usage(&cpu_ns, &sleeps);
    double gap_ns = (double)gap / (double)gap_limits.interruption * INTERRUPTION_NS;
    return sleeps == meter->spin_sleeps && (double)(cpu_ns - meter->spin_cpu_ns) < gap_ns / 2;
}
