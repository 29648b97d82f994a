#include "report/json/resources.h"

#include "report/json/plan.h"

void json_grant(struct json *json, const struct grant *grant)
{
    json_number(json, "granted_cpus", grant->cpus);
    json_text(json, "cpu_source", grant_source_names[grant->cpu_source]);
    json_int(json, "granted_memory_bytes", grant->memory_bytes);
    json_text(json, "memory_source", grant_source_names[grant->memory_source]);
}

static void write_figures(struct json *json, const struct node_resources *node)
{
    json_int(json, "ranks", node->ranks);
    json_int(json, "machine_cpus", node->grant.machine_cpus);
    json_int(json, "machine_memory_bytes", node->machine_memory_bytes);
    json_grant(json, &node->grant);
    json_number(json, "granted_cores", node->grant.cores);
    json_number(json, "busy_cores", node->busy_cores);
    json_number(json, "useful_cores", node->useful_cores);
    json_int(json, "used_memory_bytes", node->used_memory_bytes);
    json_number(json, "used_memory_share", node->used_memory_share);
    json_int(json, "headroom_memory_bytes", node->headroom_memory_bytes);
    json_int(json, "worker_peak_bytes", node->worker_peak_bytes);
    json_int(json, "disk_bytes", node->disk_bytes);
    json_int(json, "disk_free_bytes", node->disk_free_bytes);
    json_int(json, "written_bytes", node->written_bytes);
    json_int(json, "model_procs", node->model_procs);
    json_int(json, "model_memory_bytes", node->model_memory_bytes);
    json_int(json, "model_disk_bytes", node->model_disk_bytes);
}

static void write_model(struct json *json, const struct resources *resources)
{
    json_text(json, "no_model", resources->no_model);
    if (!resources->plan) {
        json_null(json, "model");
    } else {
        json_object(json, "model");
        json_text(json, "requirements", resources->measured_needs ? "measured" : "file");
        json_plan_outcome(json, resources->plan);
        json_close(json);
    }
    if (!resources->over_grant) {
        json_null(json, "ranks_over_grant");
        return;
    }
    json_array(json, "ranks_over_grant");
    for (size_t i = 0; i < resources->over_grant_count; i++)
        json_int(json, NULL, resources->over_grant[i]);
    json_close(json);
}

static void write_request(struct json *json, const struct resources *resources)
{
    const struct request *request = &resources->request;

    json_text(json, "no_request", resources->no_request);
    if (resources->no_request) {
        json_null(json, "request");
        return;
    }
    json_object(json, "request");
    json_int(json, "nodes", request->nodes);
    json_int(json, "ranks", request->ranks);
    json_int(json, "ranks_per_node", request->ranks_per_node);
    json_int(json, "cpus_per_rank", request->cpus_per_rank);
    json_int(json, "memory_per_node_bytes", request->memory_bytes);
    json_bool(json, "needs_whole_node", request->needs_whole_node);
    json_int(json, "time_limit_s", 60 * request->minutes);
    json_text(json, "sbatch", request->sbatch);
    json_close(json);
}

void json_resources_summary(struct json *json, const struct resources *resources)
{
    json_bool(json, "requested", resources->requested);
    json_bool(json, "disk_shared", resources->disk_shared);
    json_bool(json, "ranks_missing", resources->ranks_missing);
    json_int(json, "master_peak_bytes", resources->master_peak_bytes);
    json_int(json, "worker_peak_bytes", resources->total.worker_peak_bytes);
    json_int(json, "worker_peak_rank", resources->worker_peak_rank);
    json_number(json, "granted_core_hours", resources->granted_core_hours);
    json_number(json, "unused_core_hours", resources->unused_core_hours);
    json_number(json, "waiting_core_hours", resources->waiting_core_hours);
    json_int(json, "ranks_fit_memory", resources->ranks_fit_memory);
    json_int(json, "ranks_fit_cpus", resources->ranks_fit_cpus);
    write_request(json, resources);
}

void json_resources(struct json *json, const struct run *run, const struct resources *resources)
{
    json_object(json, "resources");
    json_array(json, "nodes");
    for (size_t i = 0; i < resources->node_count; i++) {
        json_object(json, NULL);
        json_text(json, "host", run->nodes[i].host);
        write_figures(json, &resources->nodes[i]);
        json_close(json);
    }
    json_close(json);
    json_object(json, "total");
    write_figures(json, &resources->total);
    json_close(json);

    json_resources_summary(json, resources);
    write_model(json, resources);
    json_close(json);
}
