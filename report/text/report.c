#include "report/text/report.h"

#include "base/units.h"
#include "report/text.h"
#include "report/text/balance.h"
#include "report/text/findings.h"
#include "report/text/placement.h"
#include "report/text/resources.h"
#include "report/text/run.h"
#include "report/text/status.h"
#include "report/text/topology.h"

#include <math.h>
#include <string.h>

const char *const section_names[] = { "findings", "status",   "balance",   "openmp",   "calls",
                                      "counters", "topology", "placement", "resources" };

static void print_judgement(FILE *out, const struct analysis *analysis)
{
    size_t critical = findings_at_least(analysis->findings, SEVERITY_CRITICAL);
    size_t warnings = findings_at_least(analysis->findings, SEVERITY_WARNING) - critical;

    if (critical)
        text_styled(out, STYLE_CRITICAL, "%s%s", as_count(critical, "critical finding").text,
                    warnings ? ", " : "");
    if (warnings)
        text_styled(out, STYLE_WARNING, "%s", as_count(warnings, "warning").text);
    if (critical || warnings)
        return;
    if (text_why_no_balance(analysis->run, analysis->balance))
        text_put(out, "too little is known to judge");
    else if (analysis->balance->too_short)
        text_put(out, "too short to judge");
    else
        text_styled(out, STYLE_GOOD, "no warnings%s", analysis->run->state == RUN_FINISHED ? "" : " so far");
}

static void print_verdict(FILE *out, const struct analysis *analysis)
{
    const struct balance *balance = analysis->balance;

    text_styled(out, STYLE_BOLD, "Verdict: ");
    print_judgement(out, analysis);
    if (!text_why_no_balance(analysis->run, balance) && !balance->too_short)
        text_put(out, ". Load balance %s, parallel efficiency %s%s", as_ratio(balance->load_balance).text,
                 as_ratio(balance->parallel_efficiency).text, balance->uncertain ? " (uncertain)" : "");
    if (!isnan(balance->openmp.hybrid_efficiency) && !balance->too_short)
        text_put(out, ", with OpenMP %s", as_ratio(balance->openmp.hybrid_efficiency).text);
    text_line(out, ".");
}

static void print_opening(FILE *out, const struct analysis *analysis, const bool expanded[SECTION_COUNT])
{
    const struct run *run = analysis->run;

    text_run_header(out, run, analysis->tree);
    print_verdict(out, analysis);
    if (analysis->findings->count)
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
    if (!memchr(expanded, true, SECTION_COUNT)) {
        fputc('\n', out);
        text_styled(out, STYLE_DIM, "More: --expand SECTION, --all, or -o report.html");
        fputc('\n', out);
    }
}
