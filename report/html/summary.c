/* The figures of the whole run. Placement and resources are written here in short, as their JSON sections
 * list every node and rank. */
#include "analyzer/placement/placement.h"
#include "analyzer/ranklist.h"
#include "analyzer/resources/resources.h"
#include "report/html/parts.h"
#include "report/json/balance.h"
#include "report/json/findings.h"
#include "report/json/resources.h"
#include "report/json/run.h"
#include "report/json/status.h"

#include <stdlib.h>

static void put_placement(struct json *json, const struct placement *placement)
{
    json_object(json, "placement");
    json_text(json, "pattern", pattern_names[placement->pattern]);
    json_int(json, "plane_size", placement->plane_size);
    json_number(json, "total_bytes", placement->off_node.total);
    json_number(json, "observed_bytes", placement->off_node.observed);
    json_number(json, "block_bytes", placement->off_node.block);
    json_number(json, "cyclic_bytes", placement->off_node.cyclic);
    json_close(json);
}

static void put_model(struct json *json, const struct resources *resources)
{
    char *over = ranklist_format(resources->over_grant, resources->over_grant_count, RANKLIST_SHORT);

    json_object(json, "model");
    json_bool(json, "measured", resources->measured_needs);
    json_int(json, "procs", resources->plan->procs);
    json_int(json, "master_memory_bytes", resources->plan->grant[RESOURCE_MEMORY].master);
    json_int(json, "worker_memory_bytes", resources->plan->grant[RESOURCE_MEMORY].worker);
    json_text(json, "over_grant", over);
    json_close(json);
    free(over);
}

static void put_resources(struct json *json, const struct resources *resources)
{
    json_object(json, "resources");
    json_resources_summary(json, resources);
    json_text(json, "no_model", resources->no_model);
    if (resources->plan)
        put_model(json, resources);
    json_close(json);
}

void html_summary(struct json *json, const struct analysis *analysis)
{
    json_run(json, analysis->run, analysis->tree);
    json_findings(json, analysis->findings);
    json_balance(json, analysis->run, analysis->balance);
    json_bool(json, "contended", analysis->balance->contended);
    json_bool(json, "waits_in_turn", analysis->balance->waits_in_turn);
    json_counters(json, analysis->run, analysis->counters);
    json_status(json, analysis->run, analysis->status, RANKLIST_SHORT);
    put_placement(json, analysis->placement);
    put_resources(json, analysis->resources);
}
