/* One thread's account of its MPI calls. Only that thread writes it; the sampler reads it at any time. */
#ifndef COLLECTOR_MPI_METER_H
#define COLLECTOR_MPI_METER_H

#include "collector/base/clock.h"
#include "collector/mpi/calls.h"
#include "collector/mpi/traffic.h"

struct call_total {
    uint64_t count, ticks, bytes;
};

struct meter {
    struct stopwatch mpi; /* calls and empty poll gaps */
    uint32_t call;        /* the outermost open call; those that it makes in turn are not counted */
    int peer;             /* whom it names, if its rule has one */
    word comm;
    uint64_t entered;
    const void *frame; /* of its wrapper */

    uint64_t poll_ended; /* 0 unless the last call was a failed poll */
    uint64_t poll_began; /* the first of the failed polls in a row */
    uint64_t gap_ticks, slow_gap_ticks;
    uint32_t poll_call, empty_gaps;   /* in a row */
    int64_t spin_cpu_ns, spin_sleeps; /* the thread's, taken now and then during a run of empty gaps */

    struct call_total calls[CALL_COUNT];
    struct traffic_table traffic;
};

/* NULL until the thread's first call in the window, and in a process that is not being recorded. */
INTERNAL THREAD_LOCAL struct meter *this_meter;

/* In ticks. A gap between failed polls below `empty` is waiting; one below `slow` might be. */
struct gap_limits {
    uint64_t empty, slow, interruption;
};
INTERNAL struct gap_limits gap_limits;

enum { GAPS_A_SPIN = 1024 };

void meter_calibrate(void);
struct meter *meter_new(void); /* NULL when memory runs out */
void meter_free(struct meter *meter);

/* Adds the calls and traffic of `from`, with a call that is still open counted up to `now`. */
void meter_add(struct meter *sum, const struct meter *from, uint64_t now);

/* The rare halves of the two functions below. */
void meter_note_spin(struct meter *meter);
bool meter_was_interrupted(const struct meter *meter, uint64_t gap);

/* Returns when the waiting began: at the end of the previous poll, if nothing was done since. */
HOT uint64_t meter_close_gap(struct meter *meter, uint64_t now)
{
    uint64_t gap = now - meter->poll_ended;

    if (gap < gap_limits.empty) {
        if (UNLIKELY(++meter->empty_gaps % GAPS_A_SPIN == 0))
            meter_note_spin(meter);
    } else if (gap < gap_limits.slow) {
        ADD(meter->slow_gap_ticks, gap);
        return now;
    } else if (meter->empty_gaps < GAPS_A_SPIN || !meter_was_interrupted(meter, gap)) {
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
    RELEASE(meter->call, id);
}

HOT void meter_leave(struct meter *meter, enum call_id id, bool failed_poll)
{
    uint64_t now = clock_ticks();

    stopwatch_stop(&meter->mpi, now);
    if (failed_poll && !meter->poll_ended) {
        meter->empty_gaps = 0;
        STORE(meter->poll_began, meter->entered);
    }
    if (failed_poll)
        STORE(meter->poll_call, id);
    STORE(meter->poll_ended, failed_poll ? now : 0);
    STORE(meter->call, CALL_NONE);
    /* After the call is closed, so that the sampler never counts it twice. */
    RELEASE(meter->calls[id].ticks, meter->calls[id].ticks + (now - meter->entered));
    RELEASE(meter->calls[id].count, meter->calls[id].count + 1);
}

/* A clock that stands still while the thread is in MPI. `meter` may be NULL. */
HOT uint64_t meter_useful_clock(const struct meter *meter, uint64_t now)
{
    return meter ? now - stopwatch_read(&meter->mpi, now) : now;
}

#endif
