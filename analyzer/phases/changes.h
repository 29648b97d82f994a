/* Finding where a short series changes its level for good. */
#ifndef ANALYZER_PHASES_CHANGES_H
#define ANALYZER_PHASES_CHANGES_H

#include "analyzer/phases/phases.h"

#define MAX_LEVELS (TIMELINE_STEPS + 1)

/* The useful shares of the mean and the busiest rank in a step. Neither depends on which rank is busiest. */
struct level {
    double mean, max;
};

/* Other processes that come and go change the levels too. */
struct disturbance {
    double share;          /* of the run, which waits for a CPU can have cost */
    double serial_balance; /* they cannot push mean over max down to this */
};

/* Puts the moments of change into `changes`, in steps and increasing, and returns how many there are. */
size_t find_changes(const struct level *steps, size_t count, struct disturbance disturbance,
                    double changes[MAX_PHASES - 1]);

#endif
