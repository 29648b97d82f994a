/* What a thread writes into its meter as it enters and leaves a call. */
#ifndef COLLECTOR_RANK_MPI_METER_H
#define COLLECTOR_RANK_MPI_METER_H

#include "collector/shared/meter.h"

/* NULL until the thread's first call in the window, and in a process that is not being recorded. */
INTERNAL THREAD_LOCAL struct meter *this_meter;

/* In ticks. A gap between failed polls below `empty` is waiting; one below `slow` might be. */
struct gap_limits {
    uint64_t empty, slow, interruption;
};
INTERNAL struct gap_limits gap_limits;

enum { GAPS_PER_SPIN = 1024 };

void meter_calibrate(double ns_per_tick);

/* The rare halves of the two functions below. */
void meter_note_spin(struct meter *meter);
bool meter_was_interrupted(const struct meter *meter, uint64_t gap);

/* Returns when the waiting began: at the end of the previous poll, if nothing was done since. */
HOT uint64_t meter_close_gap(struct meter *meter, uint64_t now)
{
    uint64_t gap = now - meter->poll_ended;

    if (gap < gap_limits.empty) {
        if (UNLIKELY(++meter->empty_gaps % GAPS_PER_SPIN == 0))
            meter_note_spin(meter);
    } else if (gap < gap_limits.slow) {
        ADD(meter->slow_gap_ticks, gap);
        return now;
    } else if (meter->empty_gaps < GAPS_PER_SPIN || !meter_was_interrupted(meter, gap)) {
        meter->empty_gaps = 0;
        STORE(meter->poll_began, now);
        return now;
    }
    ADD(meter->gap_ticks, gap);
    return meter->poll_ended;
}

HOT void meter_enter(struct meter *meter, enum call_id id, bool poll, const void *frame)
{
    uint64_t now = clock_ticks();

    stopwatch_start(&meter->mpi, poll && meter->poll_ended ? meter_close_gap(meter, now) : now);
    meter->frame = frame;
    STORE(meter->entered, now);
    ADD(meter->calls[id].count, 1);
    RELEASE(meter->call, id);
}

HOT void meter_leave(struct meter *meter, enum call_id id, bool failed_poll, const void *frame)
{
    uint64_t now = clock_ticks();

    if (UNLIKELY(meter->call != id || meter->frame != frame))
        return; /* a call from another stack took this one for abandoned, and closed it */
    stopwatch_stop(&meter->mpi, now);
    if (failed_poll && !meter->poll_ended) {
        meter->empty_gaps = 0;
        STORE(meter->poll_began, meter->entered);
    }
    if (failed_poll)
        STORE(meter->poll_call, id);
    else
        STORE(meter->progressed, now);
    STORE(meter->poll_ended, failed_poll ? now : 0);
    STORE(meter->call, CALL_NONE);
    /* After the call is closed, so that the monitor never counts its time twice. */
    RELEASE(meter->calls[id].ticks, meter->calls[id].ticks + (now - meter->entered));
}

#endif
