/* OpenMP's account, whichever runtime reports to it: time in parallel regions, and each thread's work there.
 * Waiting threads spin, so their CPU time says nothing. */
#ifndef COLLECTOR_OPENMP_WORK_H
#define COLLECTOR_OPENMP_WORK_H

#include "collector/threads/survey.h"

struct omp_account {
    bool recording;
    bool blind;     /* some work cannot be seen, so none is reported */
    bool irregular; /* a team was nested, or led by another thread than the main one */
    uint64_t regions;
    struct stopwatch in_regions, useful_in_regions;
};

INTERNAL struct omp_account omp_account;

/* How a region counts, as decided by the thread that starts it. */
enum region_class { REGION_IGNORED, REGION_OUTERMOST, REGION_NESTED, REGION_FOREIGN };

enum region_class omp_region_begin(void);
void omp_region_end(enum region_class class);

/* A thread takes up its share of a region. Returns whether it was working already. */
bool omp_join_team(enum region_class class, bool leader);

/* Returns the state before. Does nothing for a thread outside any region. */
bool omp_set_working(bool working);

/* Fills the omp_ fields of a process whose mpi_ns and window are set. */
void omp_describe(struct process *process, const struct meter *main_meter, const struct moment *at);

#endif
