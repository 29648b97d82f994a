/* The steps of balance_compute(), in the order that it takes them. */
#ifndef ANALYZER_BALANCE_PARTS_H
#define ANALYZER_BALANCE_PARTS_H

#include "analyzer/balance/balance.h"

#include <math.h>

/* Sets basis, elapsed_ns and ranks. */
void balance_choose_window(struct balance *balance, const struct run *run);
void balance_add_timeline(struct balance *balance, const struct run *run);
void balance_add_calls(struct balance *balance, const struct run *run);
void balance_add_openmp(struct balance *balance, const struct run *run);

/* The longest step of any rank's timeline; 0 if there is none. */
int64_t balance_coarsest_step_ns(const struct run *run);

static inline double share_of(double part, double whole)
{
    return whole > 0 ? part / whole : NAN;
}

static inline int64_t timeline_span_ns(const struct process *p)
{
    return p->step_ns > 0 ? p->step_ns * (int64_t)p->useful_permille.count : 0;
}

#endif
