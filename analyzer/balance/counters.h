/* PAPI counts by event and rank, and why the slowest rank was slow. Unknown figures are NAN.
 * Counts leave out the MPI library's helper threads, but include the spinning of a rank that waits. */
#ifndef ANALYZER_BALANCE_COUNTERS_H
#define ANALYZER_BALANCE_COUNTERS_H

#include "analyzer/balance/balance.h"

struct event_total {
    const char *name;
    const char *refusal; /* why it was not counted, on some node at least; or NULL */
    bool requested;
    size_t processes;             /* that counted it */
    double total, mean, min, max; /* over those */
    size_t max_process;
};

struct rank_counters {
    double instructions, cycles, ipc;
};

enum slow_cause {
    SLOW_UNKNOWN,    /* no rank stands out, or nothing tells why */
    SLOW_MORE_WORK,  /* it ran more instructions */
    SLOW_RAN_SLOWER, /* it ran fewer instructions per second */
    SLOW_LACKED_CPU, /* it was ready to run, but its CPU was taken */
};
extern const char *const slow_cause_names[]; /* NULL for SLOW_UNKNOWN */

struct counters {
    struct event_total *events;
    size_t event_count;
    struct rank_counters *ranks; /* as run.processes */
    double ipc, min_ipc, max_ipc;

    /* balance.slowest against `typical`, the median of the others: time_ratio = work_ratio / speed_ratio. */
    enum slow_cause slow_cause;
    size_t typical;
    double time_ratio, work_ratio, speed_ratio;
};

struct counters *counters_compute(const struct run *run, const struct balance *balance);
void counters_free(struct counters *counters); /* NULL is fine */

#endif
