#include "report/json/status.h"

#include "analyzer/ranklist.h"

#include <stdlib.h>

/* Frees `list`. */
static void put_list(struct json *json, const char *key, char *list)
{
    json_text(json, key, *list ? list : NULL);
    free(list);
}

static void put_memory(struct json *json, const struct run *run, const struct status *status)
{
    const struct node_status *node = &status->nodes[status->tightest_node];

    if (node->memory_bytes == UNKNOWN) {
        json_null(json, "memory");
        return;
    }
    json_object(json, "memory");
    json_text(json, "host", run->nodes[status->tightest_node].host);
    json_int(json, "used_bytes", node->memory_bytes);
    json_int(json, "limit_bytes", node->limit_bytes);
    json_number(json, "growth_bytes_per_s", node->growth_bytes_per_s);
    json_bool(json, "climbing", node->climbing);
    json_seconds(json, "full_in_s", node->full_in_ns);
    json_close(json);
}

void json_status(struct json *json, const struct run *run, const struct status *status, size_t list_limit)
{
    json_object(json, "status");
    json_array(json, "groups");
    for (const struct status_group *group = status->groups; group < status->groups + status->group_count;
         group++) {
        json_object(json, NULL);
        put_list(json, "rank_list",
                 ranklist_of_processes(run, group->processes, group->process_count, list_limit));
        json_count(json, "count", group->process_count);
        json_text(json, "activity", activity_names[group->activity]);
        json_bool(json, "gone", group->gone);
        json_text(json, "in_call", group->call);
        json_int(json, "in_call_peer", group->peer_is_world ? group->peer : UNKNOWN);
        json_seconds(json, "shortest_s", group->shortest_ns);
        json_seconds(json, "longest_s", group->longest_ns);
        json_bool(json, "odd", group == status->odd);
        json_close(json);
    }
    json_close(json);
    json_int(json, "missing_ranks", status->missing_ranks);
    put_list(json, "missing_rank_list",
             status->missing_ranks > 0 ? ranklist_of_missing(run, list_limit)
                                       : ranklist_format(NULL, 0, list_limit));
    json_seconds(json, "newest_age_s", status->newest_age_ns);
    json_seconds(json, "oldest_age_s", status->oldest_age_ns);
    put_memory(json, run, status);
    json_close(json);
}
