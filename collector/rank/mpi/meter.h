/* What a thread writes into its meter as it enters and leaves a call. */
#ifndef COLLECTOR_RANK_MPI_METER_H
#define COLLECTOR_RANK_MPI_METER_H

#include "collector/rank/pauses.h"
#include "collector/rank/sampling.h"

#include <sys/param.h>

/* NULL until the thread's first call in the window, and in a process that is not being recorded. */
INTERNAL THREAD_LOCAL struct meter *this_meter;

/* In ticks. A gap between failed polls below `empty` is waiting; one below `slow` might be. */
struct gap_limits {
    uint64_t empty, slow, interruption, nap_loop;
    uint64_t reading;         /* what it costs us to read the clock */
    uint64_t ordered_reading; /* the same after waiting for earlier work */
    uint64_t longest_lag;
};
INTERNAL struct gap_limits gap_limits;

enum { GAPS_PER_SPIN = 1024, TIGHT_LOOP_GAPS = 61, CALLS_PER_LAG = 64 };

void meter_calibrate(double ns_per_tick);

/* The rare halves of the functions below. */
void meter_note_spin(struct meter *meter);
uint64_t meter_close_long_gap(struct meter *meter, uint64_t now);
void meter_count_first_nap(struct meter *meter);
void meter_measure_lag(struct call_total *calls);

/* Returns when the waiting began: at the end of the previous poll, if nothing was done since. */
HOT uint64_t meter_close_gap(struct meter *meter, uint64_t now)
{
    uint64_t gap = now - meter->poll_ended;

    if (UNLIKELY(gap >= gap_limits.empty)) {
        meter->tight_gaps = 0;
        if (gap >= gap_limits.slow || meter->slept)
            return meter_close_long_gap(meter, now);
        ADD(meter->slow_gap_ticks, gap - gap_limits.ordered_reading);
        ADD(meter->own_ticks, gap_limits.ordered_reading);
        return now - gap_limits.ordered_reading;
    }
    meter->tight_gaps++;
    if (UNLIKELY(++meter->empty_gaps % GAPS_PER_SPIN == 0))
        meter_note_spin(meter);
    ADD(meter->gap_ticks, gap);
    return meter->poll_ended;
}

/* Polls come between tiny pieces of work, which must have ended before the clock is read. A loop that has
 * shown itself to be empty is checked only now and then. Other calls do not wait: a sample of them shows how
 * far the work lags behind the clock. The hash keeps that sample out of step with the program's loops. */
HOT uint64_t meter_clock_before(struct meter *meter, enum call_id id, bool poll)
{
    if (!poll && UNLIKELY((uint32_t)meter->calls[id].count * 0x9e3779b9U < UINT32_MAX / CALLS_PER_LAG))
        meter_measure_lag(&meter->calls[id]);
    if (poll && (meter->tight_gaps < TIGHT_LOOP_GAPS || meter->tight_gaps % TIGHT_LOOP_GAPS == 0))
        clock_await_earlier_work();
    return clock_ticks();
}

HOT void meter_enter(struct meter *meter, enum call_id id, bool poll, const void *frame)
{
    const uint64_t now = meter_clock_before(meter, id, poll);
    const uint64_t waiting_since = poll && meter->poll_ended ? meter_close_gap(meter, now) : now;

    stopwatch_start(&meter->mpi, waiting_since);
    pauses_leave(meter, poll && waiting_since == meter->poll_ended ? PLACE_MPI : PLACE_PROGRAM, now);
    sampling_leave(meter, poll && waiting_since == meter->poll_ended);
    meter->frame = frame;
    STORE(meter->entered, now);
    ADD(meter->calls[id].count, 1);
    RELEASE(meter->call, id);
}

/* Of our two readings of the clock, about one lies within the call and one outside. Neither is the call's
 * time or useful time. A poll's gap has the second, and in an empty loop of polls both are just more waiting.
 * Returns our cost, which stays in the `mpi` stopwatch. `entered` then moves to where the call itself began.
 */
HOT uint64_t meter_leave(struct meter *meter, enum call_id id, bool poll, bool failed_poll, const void *frame)
{
    const uint64_t now = clock_ticks();

    if (UNLIKELY(meter->call != id || meter->frame != frame))
        return 0; /* a call from another stack took this one for abandoned, and closed it */
    const uint64_t reading = poll && meter->poll_ended && meter->tight_gaps ? 0 : gap_limits.reading;
    const uint64_t early = MIN(now - meter->entered, poll ? reading : reading + meter->calls[id].lag);
    const uint64_t own = poll ? early : 2 * reading;

    stopwatch_stop(&meter->mpi, now - early + own);
    ADD(meter->own_ticks, own);
    if (failed_poll && !meter->poll_ended) {
        meter->slept = meter->empty_gaps = meter->tight_gaps = 0;
        STORE(meter->poll_began, meter->entered);
    } else if (failed_poll && UNLIKELY(meter->slept)) {
        meter_count_first_nap(meter);
    }
    pauses_leave(meter, PLACE_MPI, now);
    sampling_leave(meter, true);
    if (failed_poll)
        STORE(meter->poll_call, id);
    else
        STORE(meter->progressed, now);
    STORE(meter->poll_ended, failed_poll ? now : 0);
    STORE(meter->call, CALL_NONE);
    /* After the call is closed, so that the monitor never counts its time twice. */
    ADD(meter->entered, early);
    RELEASE(meter->calls[id].ticks, meter->calls[id].ticks + (now - meter->entered));
    return own;
}

#endif
