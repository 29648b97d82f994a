#include "report/json/placement.h"

#include "analyzer/ranklist.h"

#include <stdlib.h>

/* Frees the list. An empty one is unknown unless `may_be_empty`. */
static void put_ranks(struct json *json, const char *key, char *list, bool may_be_empty)
{
    json_text(json, key, list && (*list || may_be_empty) ? list : NULL);
    free(list);
}

static void put_host(struct json *json, const struct run *run, const struct placement *placement,
                     size_t index)
{
    const struct node *node = &run->nodes[index];
    const struct placement_host *host = &placement->hosts[index];

    json_object(json, NULL);
    json_text(json, "host", node->host);
    json_count(json, "rank_count", node->process_count);
    put_ranks(json, "ranks", ranklist_of_processes(run, node->processes, node->process_count, RANKLIST_WHOLE),
              false);
    put_ranks(json, "model_ranks", placement_model_ranks(host), false);
    json_int(json, "moved_rank_count", placement->modelled ? (int64_t)host->moved : UNKNOWN);
    json_number(json, "sent_bytes", host->sent_bytes);
    json_number(json, "off_node_bytes", host->off_node_bytes);
    json_close(json);
}

static void put_model(struct json *json, const struct run *run, const struct placement *placement)
{
    if (!placement->modelled) {
        json_null(json, "model");
        return;
    }
    json_object(json, "model");
    json_bool(json, "matches", !placement->moved_count);
    json_count(json, "moved_rank_count", placement->moved_count);
    put_ranks(json, "moved_ranks", ranklist_format(placement->moved, placement->moved_count, RANKLIST_WHOLE),
              true);
    json_array(json, "differing_hosts");
    for (size_t i = 0; i < run->node_count; i++)
        if (placement->hosts[i].differs)
            json_text(json, NULL, run->nodes[i].host);
    json_close(json);
    json_close(json);
}

void json_placement(struct json *json, const struct run *run, const struct placement *placement)
{
    json_object(json, "placement");
    json_text(json, "pattern", pattern_names[placement->pattern]);
    json_int(json, "plane_size", placement->plane_size);
    json_array(json, "hosts");
    for (size_t i = 0; i < run->node_count; i++)
        put_host(json, run, placement, i);
    json_close(json);
    put_model(json, run, placement);
    json_number(json, "sent_bytes", placement->off_node.total);
    json_number(json, "unlisted_bytes", placement->off_node.unlisted);
    json_object(json, "off_node_bytes");
    json_number(json, "observed", placement->off_node.observed);
    json_number(json, "block", placement->off_node.block);
    json_number(json, "cyclic", placement->off_node.cyclic);
    json_close(json);
    json_close(json);
}

static void put_seat(struct json *json, const struct run *run, const struct seat *seat)
{
    json_object(json, NULL);
    json_text(json, "cpus", seat->cpus);
    put_ranks(json, "ranks", seat_ranks(run, seat, RANKLIST_WHOLE), false);
    json_count(json, "threads", seat->occupant_count);
    json_number(json, "busy_cpus", seat->busy);
    json_number(json, "wanted_cpus", seat->demand);
    json_bool(json, "crowded", seat->crowded);
    json_close(json);
}

static void put_cpus(struct json *json, const struct node_binding *node)
{
    if (!node->hardware) {
        json_null(json, "cpus");
        return;
    }
    json_array(json, "cpus");
    for (size_t i = 0; i < node->hardware->cpu_count; i++) {
        const struct cpu *cpu = &node->hardware->cpus[i];

        json_object(json, NULL);
        json_int(json, "cpu", cpu->cpu);
        json_int(json, "core", cpu->core);
        json_int(json, "numa", cpu->numa);
        json_int(json, "socket", cpu->socket);
        json_text(json, "use", cpu_use_names[node->cpus[i].use]);
        json_int(json, "seat", node->cpus[i].seat);
        json_number(json, "busy", node->cpus[i].busy);
        json_close(json);
    }
    json_close(json);
}

void json_binding(struct json *json, const struct run *run, const struct binding *binding)
{
    json_array(json, "binding");
    for (const struct node_group *group = binding->groups; group < binding->groups + binding->group_count;
         group++) {
        const struct node_binding *node = &binding->nodes[group->nodes[0]];

        if (!node->seat_count)
            continue;
        json_object(json, NULL);
        json_array(json, "hosts");
        for (size_t i = 0; i < group->node_count; i++)
            json_text(json, NULL, run->nodes[group->nodes[i]].host);
        json_close(json);
        json_array(json, "seats");
        for (size_t i = 0; i < node->seat_count; i++)
            put_seat(json, run, &node->seats[i]);
        json_close(json);
        put_cpus(json, node);
        json_close(json);
    }
    json_close(json);
}
