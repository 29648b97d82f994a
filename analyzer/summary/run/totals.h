/* The sums over a run's nodes and ranks from which its hours come. Unknown is NAN. */
#ifndef ANALYZER_SUMMARY_RUN_TOTALS_H
#define ANALYZER_SUMMARY_RUN_TOTALS_H

#include "analyzer/resources/grant.h"
#include "analyzer/summary/run/digest.h"

/* Start it zeroed. */
struct totals {
    /* Set by totals_add_node(), for the nodes with ranks. */
    double nodes, granted_cores, granted_cpus, asked_bytes;
    double allotted_cpus, allotted_threads, allotted_gpus; /* as far as the scheduler told */
    bool requested;

    int64_t ranks, timed_ranks, span_ns;
    double idle_cores;
    double rank_cores, busy_cores; /* a rank counts once for each OpenMP thread; and by CPU time */
    double part_ns[PART_COUNT];    /* as in the account */
    double peak_bytes;
    double held_gpus, busy_gpus, unused_gpus;
};

int64_t timed_ranks(const struct run *run); /* the others never left MPI_Init */
void totals_add_node(struct totals *totals, const struct grant *grant);

/* Sets the digest's time, hours and memory. Its names and its start must be set. `job_cpus` and `job_nodes`
 * are the run's. */
void totals_count(const struct totals *totals, int64_t job_cpus, int64_t job_nodes, struct digest *digest);

#endif
