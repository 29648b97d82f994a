#include "report/text/report.h"

#include "analyzer/units.h"
#include "report/text.h"
#include "report/text/balance.h"
#include "report/text/findings.h"
#include "report/text/placement.h"
#include "report/text/resources.h"
#include "report/text/run.h"
#include "report/text/status.h"
#include "report/text/topology.h"

const char *const section_names[] = { "findings", "status",   "balance",   "openmp",   "calls",
                                      "counters", "topology", "placement", "resources" };

static void print_opening(FILE *out, const struct analysis *analysis, const bool expanded[SECTION_COUNT])
{
    const struct run *run = analysis->run;

    text_run_header(out, run, analysis->tree);
    text_findings(out, analysis->findings, expanded[SECTION_FINDINGS]);
    if (run->state != RUN_FINISHED || expanded[SECTION_STATUS])
        text_status(out, run, analysis->status, expanded[SECTION_STATUS]);
}

void text_verdict(FILE *out, const struct analysis *analysis)
{
    print_opening(out, analysis, (const bool[SECTION_COUNT]){ false });
}

static enum detail detail_of(bool expanded)
{
    return expanded ? DETAIL_ALL : DETAIL_BRIEF;
}

void text_report(FILE *out, const struct analysis *analysis, const bool expanded[SECTION_COUNT])
{
    const struct run *run = analysis->run;

    print_opening(out, analysis, expanded);
    text_balance(out, analysis, detail_of(expanded[SECTION_BALANCE]));
    text_openmp(out, analysis, detail_of(expanded[SECTION_OPENMP]));
    text_calls(out, analysis, detail_of(expanded[SECTION_CALLS]));
    text_counters(out, analysis, detail_of(expanded[SECTION_COUNTERS]));
    if (expanded[SECTION_TOPOLOGY])
        text_topology(out, run, analysis->tree, DEPTH_THREAD);
    else
        text_topology_brief(out, run, analysis->tree);
    text_placement(out, run, analysis->placement, analysis->binding, detail_of(expanded[SECTION_PLACEMENT]));
    text_resources(out, run, analysis->resources, expanded[SECTION_RESOURCES]);
}
