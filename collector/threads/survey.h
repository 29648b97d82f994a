/* Looking at all the threads at once, for a snapshot. */
#ifndef COLLECTOR_THREADS_SURVEY_H
#define COLLECTOR_THREADS_SURVEY_H

#include "collector/threads/registry.h"

enum { MOST_THREAD_ROWS = 2048 };

/* The moment of a snapshot, and the scales to express it in. */
struct moment {
    uint64_t ticks;
    int64_t ns, process_started_ns; /* CLOCK_MONOTONIC */
    double ns_per_tick;
};

/* Notes what each thread has used so far, and starts their counters. */
void survey_open_window(void);

/* Fills up to MOST_THREAD_ROWS + ROLE_COUNT rows, the main thread's first, and returns their number.
 * Adds every thread's calls to `calls`. */
size_t survey_threads(const struct moment *at, struct thread_record *rows, struct meter *calls);

#endif
