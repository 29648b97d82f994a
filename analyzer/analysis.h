/* Every analysis of one run. Each part's header describes it. */
#ifndef ANALYZER_ANALYSIS_H
#define ANALYZER_ANALYSIS_H

#include "analyzer/account/account.h"
#include "analyzer/balance/balance.h"
#include "analyzer/balance/counters.h"
#include "analyzer/status/ending.h"
#include "analyzer/status/status.h"
#include "analyzer/topology/tree.h"

struct scenario;

struct analysis {
    const struct run *run; /* borrowed */
    char *title;           /* see title.h */
    struct tree *tree;
    struct balance *balance;
    struct account *account;
    struct sites *sites;
    struct rank_groups *groups;
    struct phases *phases;
    struct functions *functions;
    struct status *status;
    struct job_ending ending;
    struct counters *counters;
    struct placement *placement;
    struct binding *binding;
    struct resources *resources;
    struct findings *findings;
    struct verdict *verdict;
};

/* Only the title, tree and ending. */
struct analysis *analysis_of_topology(const struct run *run);
/* Those, the status, and the sites as far as they name a hang's place. The run may be RUN_FOR_STATUS. */
struct analysis *analysis_of_status(const struct run *run);
/* All but the placement, binding, resources, findings and verdict. The caller may add those, to be freed with
 * it. */
struct analysis *analysis_of_times(const struct run *run);
/* `requirements` may be NULL: the model then takes them from the measured peaks. */
struct analysis *analysis_compute(const struct run *run, const struct scenario *requirements);
void analysis_free(struct analysis *analysis); /* NULL is fine */

#endif
