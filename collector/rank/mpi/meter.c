#include "collector/rank/mpi/meter.h"

#include <sys/resource.h>

THREAD_LOCAL struct meter *this_meter;
struct gap_limits gap_limits;

/* An empty polling loop costs a clock reading and a few calls and returns; Fortran's bindings add about
 * 20 ns. Real work between probes has been seen in pieces of 130 ns, and must stay work. */
enum { LOOP_ALLOWANCE_NS = 45, SLOW_GAP_NS = 5000, INTERRUPTION_NS = 300000 };

/* What an interpreter needs to go round a loop of a poll and a sleep, with caches that the sleep left cold.
 */
enum { NAP_LOOP_NS = 50000 };

/* A CPU holds a few hundred unfinished instructions. A longer wait for them was an interruption. */
enum { LONGEST_LAG_NS = 400 };

enum { READS = 32 };

static uint64_t ticks_for_reads(bool ordered)
{
    uint64_t least = UINT64_MAX;

    for (int round = 0; round < 8; round++) {
        uint64_t first = clock_ticks(), last = first;
        for (int i = 0; i < READS; i++) {
            if (ordered)
                clock_await_earlier_work();
            last = clock_ticks();
        }
        least = MIN(least, last - first);
    }
    return least;
}

void meter_calibrate(double ns_per_tick)
{
    const uint64_t reads = ticks_for_reads(false);

    /* One tick more, for counters as coarse as Arm's 25 MHz. */
    gap_limits.empty = 2 * reads / READS + (uint64_t)(LOOP_ALLOWANCE_NS / ns_per_tick) + 1;
    gap_limits.reading = reads / READS;
    gap_limits.ordered_reading = MIN(ticks_for_reads(true) / READS, gap_limits.empty);
    gap_limits.longest_lag = (uint64_t)(LONGEST_LAG_NS / ns_per_tick);
    gap_limits.slow = (uint64_t)(SLOW_GAP_NS / ns_per_tick);
    gap_limits.interruption = (uint64_t)(INTERRUPTION_NS / ns_per_tick);
    gap_limits.nap_loop = (uint64_t)(NAP_LOOP_NS / ns_per_tick);
    pauses_calibrate(ns_per_tick);
}

void meter_measure_lag(struct call_total *calls)
{
    const uint64_t before = clock_ticks() + gap_limits.ordered_reading;

    clock_await_earlier_work();
    const uint64_t after = clock_ticks();
    calls->lag = after > before ? MIN(after - before, gap_limits.longest_lag) : 0;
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
static bool was_interrupted(const struct meter *meter, uint64_t gap)
{
    int64_t cpu_ns, sleeps;

    if (gap < gap_limits.interruption || meter->empty_gaps < GAPS_PER_SPIN)
        return false;
    thread_usage(&cpu_ns, &sleeps);
    double gap_ns = (double)gap / (double)gap_limits.interruption * INTERRUPTION_NS;
    return sleeps == meter->spin_sleeps && (double)(cpu_ns - meter->spin_cpu_ns) < gap_ns / 2;
}

/* Takes the sleep of a gap as waiting, and the loop around it too if that is all there was. */
static uint64_t take_nap(struct meter *meter, uint64_t gap)
{
    const uint64_t slept = meter->slept < gap ? meter->slept : gap, awake = gap - slept;

    ADD(meter->pauses.nap_ticks, slept);
    meter->slept = 0;
    return awake < gap_limits.nap_loop && awake < slept ? gap : slept;
}

uint64_t meter_close_long_gap(struct meter *meter, uint64_t now)
{
    const uint64_t gap = now - meter->poll_ended;
    uint64_t waited = 0;

    if (meter->slept && meter->naps_between_polls)
        waited = take_nap(meter, gap);
    else if (!meter->slept && was_interrupted(meter, gap))
        waited = gap;
    else
        meter->empty_gaps = 0;
    if (waited < gap / 2)
        STORE(meter->poll_began, now);
    ADD(meter->gap_ticks, waited);
    return now - waited;
}

/* A test that fails, a sleep and a test that succeeds may be work that overlaps a message. So a thread's
 * sleeps count as waiting only from the first one that lies between two failures. */
void meter_count_first_nap(struct meter *meter)
{
    pauses_recount_as_nap(&meter->pauses, meter->slept);
    const uint64_t waited = take_nap(meter, meter->entered - meter->poll_ended);

    STORE(meter->naps_between_polls, true);
    stopwatch_add(&meter->mpi, waited);
    ADD(meter->gap_ticks, waited);
}
