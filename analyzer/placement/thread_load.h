/* How much CPU a thread asked for, and whether it was one of its process's workers. */
#ifndef ANALYZER_PLACEMENT_THREAD_LOAD_H
#define ANALYZER_PLACEMENT_THREAD_LOAD_H

#include "schema/run/run.h"

/* In CPUs, over the process's window; NAN if unknown. */
struct load {
    double busy;   /* running, which includes spinning */
    double demand; /* running or ready to run */
    bool working;  /* not merely a helper that wakes now and then */
};

/* Fills one load for each of the process's threads. */
void process_loads(const struct process *p, struct load *loads);

/* The CPUs that the process could use: how many of its threads worked at once. At least 1. */
size_t process_width(const struct process *p, const struct load *loads);
size_t threads_at_once(const struct process *p); /* the same, for a caller that needs no loads */

#endif
