/* The regions that the program marked, over all ranks. A region's peers are the ranks of the programs that
 * entered it, and one that did not enter it counts with no time. Unknown figures are UNKNOWN or NAN. */
#ifndef ANALYZER_CODE_REGIONS_H
#define ANALYZER_CODE_REGIONS_H

#include "schema/run/run.h"

struct region_total {
    const struct region_name *name; /* NULL for the sum of those without a row of their own */
    char *plain_name;               /* of a Kokkos kernel that is named after its type; or NULL */
    size_t ranks, peers;            /* those that have a time in it, and those that might have */
    double count, unended, unbegun; /* of all ranks */
    int64_t mean_ns, min_ns, max_ns;
    size_t max_process;
    int64_t mean_self_ns, mean_mpi_ns, mean_thread_ns;
    int64_t threads;         /* the most of any rank */
    double share, mpi_share; /* of the peers' windows, and of its own time */

    /* Of its time outside MPI. */
    double load_balance;
    int64_t saving_ns; /* the most less the mean */
    size_t busiest;    /* process, if the load balance is known */

    bool is_partial; /* some peers may hold a notable part of it in their sum of other regions */
};

struct region_totals {
    struct region_total *items; /* largest mean first, and the sum of others last */
    size_t count;
    bool seen_apart; /* the ranks of an unfinished job were seen too far apart to be compared */
};

struct region_totals regions_compute(const struct run *run);
void regions_free(const struct region_totals *regions);

#endif
