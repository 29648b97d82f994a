#include "analyzer/analysis.h"

#include "analyzer/code/functions.h"
#include "analyzer/code/sites.h"
#include "analyzer/findings/findings.h"
#include "analyzer/groups/groups.h"
#include "analyzer/phases/phases.h"
#include "analyzer/placement/binding.h"
#include "analyzer/placement/placement.h"
#include "analyzer/resources/resources.h"
#include "analyzer/title.h"
#include "analyzer/verdict.h"
#include "base/memory.h"

#include <stdlib.h>

struct analysis *analysis_of_times(const struct run *run)
{
    struct analysis *analysis = must_calloc(1, sizeof *analysis);

    analysis->run = run;
    analysis->title = title_of_run(run);
    analysis->tree = tree_compute(run);
    analysis->balance = balance_compute(run);
    analysis->sites = sites_compute(run, analysis->balance);
    analysis->account = account_compute(run, analysis->balance, analysis->sites);
    analysis->ending = job_ending_of(run);
    analysis->groups = rank_groups_compute(run, analysis->balance, analysis->sites);
    analysis->phases = phases_compute(run, analysis->balance);
    analysis->functions = functions_compute(run);
    analysis->status = status_compute(run);
    analysis->counters = counters_compute(run, analysis->balance);
    return analysis;
}

struct analysis *analysis_compute(const struct run *run, const struct scenario *requirements)
{
    struct analysis *analysis = analysis_of_times(run);

    analysis->placement = placement_compute(run);
    analysis->binding = binding_compute(run);
    analysis->resources = resources_compute(run, requirements);
    analysis->findings = findings_compute(analysis);
    analysis->verdict = verdict_compute(analysis);
    return analysis;
}

void analysis_free(struct analysis *analysis)
{
    if (!analysis)
        return;
    verdict_free(analysis->verdict);
    findings_free(analysis->findings);
    resources_free(analysis->resources);
    binding_free(analysis->binding);
    placement_free(analysis->placement);
    counters_free(analysis->counters);
    status_free(analysis->status);
    functions_free(analysis->functions);
    free(analysis->phases);
    rank_groups_free(analysis->groups);
    free(analysis->account);
    sites_free(analysis->sites);
    balance_free(analysis->balance);
    tree_free(analysis->tree);
    free(analysis->title);
    free(analysis);
}
