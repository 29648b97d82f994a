/* Samples by function, in bounded memory: when the table is full, its coldest half becomes "other". */
#ifndef COLLECTOR_MONITOR_SAMPLING_TALLY_H
#define COLLECTOR_MONITOR_SAMPLING_TALLY_H

#include "collector/monitor/code/places.h"

enum { TALLY_FUNCTIONS = 1024, LISTED_FUNCTIONS = TIMELINE_STEPS /* the longest series */ };

/* Start it zeroed. */
struct sample_tally {
    struct function_samples {
        uint64_t place : 16, periods : 48;
    } * functions; /* by place */
    size_t count;
    int64_t samples, periods; /* all of them, and the time that they stand for */
    int64_t openmp_periods;   /* of that: in an OpenMP runtime */
};

/* With NO_PLACE it counts as other. */
void tally_add(struct sample_tally *tally, place_id place, unsigned periods);

/* The functions with the most time, most first. Returns their number. */
size_t tally_hottest(const struct sample_tally *tally, struct function_samples hottest[LISTED_FUNCTIONS]);

#endif
