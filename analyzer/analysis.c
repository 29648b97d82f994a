#include "analyzer/analysis.h"

#include "analyzer/memory.h"

#include <stdlib.h>

struct analysis *analysis_of_times(const struct run *run)
{
    struct analysis *analysis = must_calloc(1, sizeof *analysis);

    analysis->run = run;
    analysis->tree = tree_compute(run);
    analysis->balance = balance_compute(run);
    analysis->status = status_compute(run);
    analysis->counters = counters_compute(run, analysis->balance);
    return analysis;
}

struct analysis *analysis_compute(const struct run *run, const struct scenario *requirements)
{
    struct analysis *analysis = analysis_of_times(run);

    (void)requirements;
    return analysis;
}

void analysis_free(struct analysis *analysis)
{
    if (!analysis)
        return;
    counters_free(analysis->counters);
    status_free(analysis->status);
    balance_free(analysis->balance);
    tree_free(analysis->tree);
    free(analysis);
}
