/* OpenMP's account, whichever runtime reports to it: time in parallel regions, and each thread's work there.
 * Waiting threads spin, so their CPU time says nothing. */
#ifndef COLLECTOR_RANK_OPENMP_WORK_H
#define COLLECTOR_RANK_OPENMP_WORK_H

#include "collector/rank/link.h"

INTERNAL bool omp_recording; /* in the window */

/* How a region counts, as decided by the thread that starts it. */
enum region_class { REGION_IGNORED, REGION_OUTERMOST, REGION_NESTED, REGION_FOREIGN };

enum region_class omp_region_begin(void);
void omp_region_end(enum region_class class);

/* A thread takes up its share of a region. Returns whether it was working already. */
bool omp_join_team(enum region_class class, bool leader);

/* Returns the state before. Does nothing for a thread outside any region. */
bool omp_set_working(bool working);

#endif
