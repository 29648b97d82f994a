/* The stalled ranks of each communicator, and which of them a collective or a receive from any rank waits
 * for. */
#ifndef ANALYZER_HANGS_MEMBERS_H
#define ANALYZER_HANGS_MEMBERS_H

#include "analyzer/hangs/graph.h"
#include "analyzer/hangs/hang.h"

struct members;

#define NO_GATE SIZE_MAX

/* The graph's first gates are the run's processes. */
struct members *members_list(const struct run *run, struct graph *graph);
void members_free(struct members *members);

/* A gate that opens when the operation can complete. NO_GATE if no recorded rank is known to hold it up. */
size_t members_gate(struct members *members, const struct process *p, const struct wait *wait);

/* Whether some rank of the collective's communicator is not known to have any part in it any more. */
bool members_are_lacking(struct members *members, const struct wait *wait);

/* "MPI_Bcast" for the collective with that number; empty if it is not among the recent ones. */
struct label collective_name(const struct process *p, int64_t comm, int64_t number);

/* Sets `instead` and `other_root` of a collective's link. */
void members_explain(struct hang_link *link);

#endif
