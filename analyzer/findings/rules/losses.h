/* The time that ranks lost waiting for each other, divided so that each part has one finding. */
#ifndef ANALYZER_FINDINGS_RULES_LOSSES_H
#define ANALYZER_FINDINGS_RULES_LOSSES_H

#include "analyzer/findings/rule_context.h"

/* Shares of the run. None holds what the rules up to `serial-phase` have reported. */
struct losses {
    double within;  /* the busiest rank against the busiest group's mean */
    double between; /* that mean against the mean rank, and the time for which groups took turns */
    double moving;  /* the busiest rank kept changing */
    double machine; /* taken off the others, as other processes on the CPUs can explain it */
};

struct losses losses_of(const struct rule_context *context);

/* Of the imbalance, what `io-bound` or a warning of `blocked-outside-mpi` has reported. */
double detour_share(const struct rule_context *context);

/* Waiting that the whole run's figures count as communication, because every rank has its turn at it. */
double waiting_in_turn_share(const struct rule_context *context);

/* Of its window, the share for which the process's main thread waited for a CPU; 0 if unknown. */
double cpu_wait_share_of(const struct process *p);

#endif
