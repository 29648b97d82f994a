#include "report/json/run.h"

#include "analyzer/ranklist.h"
#include "base/units.h"
#include "report/json/resources.h"

#include <stdlib.h>

void json_run(struct json *json, const struct run *run, const struct tree *tree)
{
    json_object(json, "run");
    json_text(json, "state", run_state_names[run->state]);
    json_int(json, "ranks", tree->ranks);
    json_count(json, "nodes", run->node_count);
    json_seconds(json, "elapsed_s", tree->elapsed_ns);
    json_count(json, "recorded_ranks", run->process_count);
    json_int(json, "threads", tree->threads);
    json_int(json, "folded_threads", tree->threads == UNKNOWN ? UNKNOWN : tree->folded_threads);
    json_text(json, "path", run->path);
    json_text(json, "id", run->id);
    json_text(json, "source", run_source_names[run->source]);
    json_text(json, "version", run->version);
    json_text(json, "started_at", run->started_at == UNKNOWN ? NULL : as_utc_time(run->started_at).text);
    json_text(json, "program", run->processes[0].program);
    json_text(json, "command", run->command);
    json_text(json, "launcher", run->launcher);
    json_text(json, "launcher_command", run->launcher_command);
    json_text(json, "directory", run->directory);
    json_text(json, "mpi_library", run->mpi_library);
    json_object(json, "settings");
    for (size_t i = 0; i < run->setting_count; i++)
        json_text(json, run->settings[i].name, run->settings[i].value);
    json_close(json);
    json_close(json);
}

static void put_node(struct json *json, const struct analysis *analysis, size_t index)
{
    const struct node *node = &analysis->run->nodes[index];
    const struct node_status *status = &analysis->status->nodes[index];
    struct grant grant = grant_of_node(analysis->run, node);
    char *ranks = ranklist_of_processes(analysis->run, node->processes, node->process_count, RANKLIST_WHOLE);

    json_object(json, NULL);
    json_text(json, "host", node->host);
    json_grant(json, &grant);
    json_count(json, "processes", node->process_count);
    json_text(json, "rank_list", *ranks ? ranks : NULL);
    json_int(json, "threads", analysis->tree->nodes[index].threads);
    json_seconds(json, "time_s", analysis->tree->nodes[index].time_ns);
    json_seconds(json, "mean_useful_s", analysis->balance->nodes[index].mean_useful_ns);
    json_seconds(json, "max_useful_s", analysis->balance->nodes[index].max_useful_ns);
    json_seconds(json, "age_s", status->age_ns);
    json_bool(json, "silent", status->silent);
    json_int(json, "last_memory_bytes", status->memory_bytes);
    json_number(json, "memory_growth_bytes_per_s", status->growth_bytes_per_s);
    json_seconds(json, "memory_full_in_s", status->full_in_ns);
    json_close(json);
    free(ranks);
}

void json_nodes(struct json *json, const struct analysis *analysis)
{
    json_array(json, "nodes");
    for (size_t i = 0; i < analysis->run->node_count; i++)
        put_node(json, analysis, i);
    json_close(json);
}
