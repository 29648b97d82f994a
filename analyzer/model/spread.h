/* Chooses among the placements when the hosts could hold more processes than the plan has. */
#ifndef ANALYZER_MODEL_SPREAD_H
#define ANALYZER_MODEL_SPREAD_H

#include "analyzer/model/plan.h"

/* Sets each host's `procs` from plan.procs and the hosts' capacities. */
void spread_processes(struct plan *plan);

#endif
