#include "report/json/plan.h"

#include "report/text/plan.h"

#include <stdlib.h>

/* `inf`, or a limit that is not set, is null. */
static void json_limit(struct json *json, const char *key, int64_t limit)
{
    json_int(json, key, limit == UNLIMITED ? UNKNOWN : limit);
}

static void write_sentence(struct json *json, const char *key, char *sentence)
{
    json_text(json, key, sentence);
    free(sentence);
}

static void write_placement(struct json *json, const struct plan *plan)
{
    json_int(json, "procs", plan->procs);
    json_count(json, "hosts_used", plan->hosts_used);
    json_object(json, "procs_per_host");
    for (size_t i = 0; i < plan->scenario->host_count; i++)
        if (plan->hosts[i].procs)
            json_int(json, plan->scenario->hosts[i].name, plan->hosts[i].procs);
    json_close(json);
    json_array(json, "ranks_involved");
    for (size_t i = 0; i < plan->involved_count; i++)
        for (int64_t rank = plan->involved[i].first; rank <= plan->involved[i].last; rank++)
            json_int(json, NULL, rank);
    json_close(json);
}

static void write_grant(struct json *json, const struct plan *plan)
{
    static const char *const keys[][3] = {
        { "master_memory_bytes", "worker_memory_bytes", "shared_memory_bytes" },
        { "master_disk_bytes", "worker_disk_bytes", "shared_disk_bytes" }
    };
    bool refused = plan->mode == PLAN_REFUSED;

    for (int r = 0; r < RESOURCE_COUNT; r++) {
        json_int(json, keys[r][0], refused ? UNKNOWN : plan->grant[r].master);
        json_int(json, keys[r][1], refused ? UNKNOWN : plan->grant[r].worker);
        json_int(json, keys[r][2], refused ? UNKNOWN : plan->grant[r].shared);
    }
    if (!refused) {
        json_null(json, "missing");
        return;
    }
    json_object(json, "missing");
    json_text(json, "resource", resource_names[plan->missing_resource]);
    json_number(json, "bytes", plan->missing_bytes);
    json_close(json);
}

static void write_task(struct json *json, const struct scenario *scenario)
{
    json_object(json, "task");
    for (int need = 0; need < NEED_COUNT; need++) {
        json_object(json, need_names[need]);
        for (int r = 0; r < RESOURCE_COUNT; r++) {
            json_object(json, resource_names[r]);
            json_int(json, "min_bytes", scenario->needs[need][r].min);
            json_limit(json, "max_bytes", scenario->needs[need][r].max);
            json_close(json);
        }
        json_close(json);
    }
    json_limit(json, "max_workers", scenario->max_workers);
    json_text(json, "memory_policy", surplus_policy_names[scenario->surplus_policy[RESOURCE_MEMORY]]);
    json_text(json, "disk_policy", surplus_policy_names[scenario->surplus_policy[RESOURCE_DISK]]);
    json_text(json, "parallel_policy", parallel_policy_names[scenario->parallel_policy]);
    json_close(json);
}

void json_plan_outcome(struct json *json, const struct plan *plan)
{
    json_text(json, "mode", plan_mode_names[plan->mode]);
    write_sentence(json, "summary", plan_outcome_sentence(plan));
    json_text(json, "limited_by", bound_names[plan->bound]);
    write_sentence(json, "reason", plan_bound_sentence(plan));
    write_placement(json, plan);
    write_grant(json, plan);
    write_task(json, plan->scenario);
    json_object(json, "limits");
    json_limit(json, "procs", plan->scenario->max_procs);
    json_limit(json, "memory_bytes", plan->limit[RESOURCE_MEMORY]);
    json_limit(json, "disk_bytes", plan->limit[RESOURCE_DISK]);
    json_close(json);
    json_number(json, "logical_ratio", plan->scenario->model.logical_ratio);
}

static void write_host(struct json *json, const struct plan *plan, size_t index)
{
    static const char *const keys[][3] = { { "memory_bytes", "available_memory_bytes",
                                             "committed_memory_bytes" },
                                           { "disk_bytes", "available_disk_bytes", "committed_disk_bytes" } };
    const struct scenario_host *host = &plan->scenario->hosts[index];
    const struct plan_host *planned = &plan->hosts[index];

    json_object(json, NULL);
    json_text(json, "name", host->name);
    json_bool(json, "master", index == plan->master_host);
    json_int(json, "slots", host->slots);
    json_int(json, "cores", host->cores);
    json_int(json, "procs", planned->procs);
    json_int(json, "capacity", planned->capacity);
    json_text(json, "limited_by", bound_names[planned->bound]);
    for (int r = 0; r < RESOURCE_COUNT; r++) {
        json_int(json, keys[r][0], host->size[r]);
        json_int(json, keys[r][1], planned->available[r]);
        json_int(json, keys[r][2], planned->committed[r]);
    }
    json_close(json);
}

void json_plan(struct json *json, const struct plan *plan)
{
    json_text(json, "name", plan->scenario->name);
    json_plan_outcome(json, plan);
    json_int(json, "slots", plan->slots);
    json_array(json, "hosts");
    for (size_t i = 0; i < plan->scenario->host_count; i++)
        write_host(json, plan, i);
    json_close(json);
}
