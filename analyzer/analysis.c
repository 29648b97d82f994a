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
#include "base/parallel.h"
#include "base/progress.h"

#include <stdatomic.h>
#include <stdlib.h>

/* clang-format off */
/* A step is X(name, the steps that it needs, what it does to the analysis `a`). Those of a large run go on at
 * once, so one writes only its own part. The long ones, and those that others wait for, come first. */
#define STEPS(X)                                                                                             \
    X(balance, 0, a->balance = balance_compute(run))                                                         \
    X(site_uses, 0, a->sites = sites_gather(run))                                                            \
    X(sites, STEP(balance) | STEP(site_uses), sites_measure(a->sites, run, a->balance))                      \
    X(account, STEP(sites), a->account = account_compute(run, a->balance, a->sites))                         \
    X(phases, STEP(balance), a->phases = phases_compute(run, a->balance))                                    \
    X(placement, 0, a->placement = placement_compute(run))                                                   \
    X(resources, STEP(balance),                                                                              \
      a->resources = resources_compute(run, a->balance->rank_calls, work->requirements))                     \
    X(functions, 0, a->functions = functions_compute(run))                                                   \
    X(binding, 0, a->binding = binding_compute(run))                                                         \
    X(status, 0, a->status = status_compute(run))                                                            \
    X(groups, STEP(sites), a->groups = rank_groups_compute(run, a->balance, a->sites))                       \
    X(counters, STEP(balance), a->counters = counters_compute(run, a->balance))                              \
    X(tree, 0, a->tree = tree_compute(run))                                                                  \
    X(ending, 0, a->ending = job_ending_of(run))                                                             \
    X(title, 0, a->title = title_of_run(run))

#define AS_STEP_NUMBER(name, needs, action) STEP_##name,
#define AS_NEEDS(name, needs, action) needs,
#define AS_CASE(name, needs, action) case STEP_##name: (action); break;
/* clang-format on */
enum { STEPS(AS_STEP_NUMBER) STEP_COUNT };
#define STEP(name) (UINT64_C(1) << STEP_##name)
#define ALL_STEPS (STEP(COUNT) - 1)
#define HEADING_STEPS (STEP(title) | STEP(tree) | STEP(ending))

struct work {
    struct analysis *analysis;
    const struct scenario *requirements;
    atomic_size_t begun;
    size_t count;
};

static void take_step(void *context, unsigned step)
{
    struct work *work = context;
    struct analysis *a = work->analysis;
    const struct run *run = a->run;

    progress_show("analysing the run", work->begun++, work->count);
    switch (step) {
        STEPS(AS_CASE)
    }
}

static struct analysis *take_steps(const struct run *run, uint64_t steps, const struct scenario *requirements)
{
    static const uint64_t needs[] = { STEPS(AS_NEEDS) };
    struct work work = { must_calloc(1, sizeof(struct analysis)), requirements, 0,
                         (size_t)__builtin_popcountll(steps) };

    work.analysis->run = run;
    parallel_run(&(struct jobs){ steps, needs, take_step, &work }, run_is_large(run));
    progress_clear();
    return work.analysis;
}

struct analysis *analysis_of_topology(const struct run *run)
{
    return take_steps(run, HEADING_STEPS, NULL);
}

struct analysis *analysis_of_status(const struct run *run)
{
    struct analysis *analysis = take_steps(run, HEADING_STEPS | STEP(status), NULL);

    if (analysis->status->hang && analysis->status->hang->link_count)
        analysis->sites = sites_gather(run);
    return analysis;
}

struct analysis *analysis_of_times(const struct run *run)
{
    return take_steps(run, ALL_STEPS & ~(STEP(placement) | STEP(binding) | STEP(resources)), NULL);
}

struct analysis *analysis_compute(const struct run *run, const struct scenario *requirements)
{
    struct analysis *analysis = take_steps(run, ALL_STEPS, requirements);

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
