#include "report/json/report.h"

#include "analyzer/ranklist.h"
#include "report/json/balance.h"
#include "report/json/findings.h"
#include "report/json/placement.h"
#include "report/json/ranks.h"
#include "report/json/resources.h"
#include "report/json/run.h"
#include "report/json/status.h"

void json_report(struct json *json, const struct analysis *analysis)
{
    const struct run *run = analysis->run;

    json_run(json, run, analysis->tree);
    json_balance(json, run, analysis->balance);
    json_counters(json, run, analysis->counters);
    json_status(json, run, analysis->status, RANKLIST_WHOLE);
    json_findings(json, analysis->findings);
    json_placement(json, run, analysis->placement);
    json_binding(json, run, analysis->binding);
    json_resources(json, run, analysis->resources);
    json_nodes(json, analysis);
    json_ranks(json, analysis, true);
}
