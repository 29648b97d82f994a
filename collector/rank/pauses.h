/* Finds out where a thread was while it was off its CPU. The kernel keeps only totals, so the thread reads
 * its CPU clock as it passes from one place to another, if it has not done so for a while. */
#ifndef COLLECTOR_RANK_PAUSES_H
#define COLLECTOR_RANK_PAUSES_H

#include "collector/shared/meter.h"

void pauses_calibrate(double ns_per_tick);

/* The thread leaves `place` at `now`. Safe in a signal handler, and keeps errno. */
void pauses_look(struct meter *meter, enum place place, uint64_t now);

/* Sleep that was first taken for the program's own has turned out to be waiting. */
void pauses_recount_as_nap(struct pauses *pauses, uint64_t ticks);

/* The thread ends, and the next one to get its meter has clocks of its own. */
void pauses_hand_over(struct pauses *pauses);

HOT void pauses_leave(struct meter *meter, enum place place, uint64_t now)
{
    if (UNLIKELY(now >= meter->pauses.look_due))
        pauses_look(meter, place, now);
}

#endif
