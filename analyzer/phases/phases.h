/* Phases are stretches of the timeline in which the ranks behave alike. A run that is steady has one, also
 * if it is noisy or periodic, or if its busiest rank keeps changing. */
#ifndef ANALYZER_PHASES_PHASES_H
#define ANALYZER_PHASES_PHASES_H

#include "analyzer/balance/balance.h"

#define MAX_PHASES 6

/* The efficiencies are those of balance.h, for this stretch alone. */
struct phase {
    int64_t from_ns, to_ns; /* after the end of MPI_Init */
    double load_balance, communication_efficiency, parallel_efficiency;
    int64_t saving_ns; /* what perfect balance would save */
    size_t busiest;    /* process */
    size_t working;    /* ranks with at least half of its useful time */
    bool serial;       /* one rank, or a few of many, worked while the rest waited */
    bool opens;        /* it starts with the run or soon after, and leaves room for a solve */
    bool is_main;      /* it follows an opening, and takes most of the run up to its end or near it */
};

struct phases {
    struct phase items[MAX_PHASES];
    size_t count; /* 0 if the balance is unknown, or has no timeline */
};

struct phases *phases_compute(const struct run *run, const struct balance *balance); /* free() it */

/* The most that waits for a CPU are taken to have cost, as a share of the run. */
double disturbed_share(const struct balance *balance);

#endif
