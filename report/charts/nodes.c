/* A row for every node, and the CPUs of those in the excerpt. */
#include "analyzer/placement/binding.h"
#include "analyzer/resources/resources.h"
#include "report/charts/charts.h"
#include "report/charts/packed.h"

static void put_nodes(struct json *json, const struct analysis *analysis)
{
    struct packed table = packed_begin(json, "nodes");

    for (size_t i = 0; i < analysis->run->node_count; i++)
        PACKED_ROW(&table, packed_text("host", analysis->run->nodes[i].host),
                   packed_int("threads", analysis->tree->nodes[i].threads),
                   packed_seconds("time_s", analysis->tree->nodes[i].time_ns),
                   packed_kibibytes("granted_memory_bytes", analysis->resources->nodes[i].grant.memory_bytes),
                   packed_index("group", analysis->binding->nodes[i].group));
    packed_end(&table);
}

static void add_cpus(struct packed *table, const struct analysis *analysis, size_t index)
{
    const struct node_binding *node = &analysis->binding->nodes[index];

    for (size_t i = 0; node->hardware && i < node->hardware->cpu_count; i++) {
        const struct cpu *cpu = &node->hardware->cpus[i];

        PACKED_ROW(table, packed_index("node", index), packed_int("cpu", cpu->cpu),
                   packed_int("core", cpu->core), packed_int("numa", cpu->numa),
                   packed_int("socket", cpu->socket), packed_text("use", cpu_use_names[node->cpus[i].use]),
                   packed_int("seat", node->cpus[i].seat), packed_number("busy", node->cpus[i].busy));
    }
}

static void add_seats(struct packed *table, const struct analysis *analysis, size_t index)
{
    const struct node_binding *node = &analysis->binding->nodes[index];

    for (const struct seat *seat = node->seats; seat < node->seats + node->seat_count; seat++)
        PACKED_ROW(table, packed_index("node", index), packed_text("cpus", seat->cpus),
                   packed_index("cpu_count", seat->cpu_count), packed_number("demand", seat->demand),
                   packed_int("crowded", seat->crowded));
}

static void add_occupants(struct packed *table, const struct analysis *analysis, size_t index)
{
    const struct node_binding *node = &analysis->binding->nodes[index];

    for (size_t seat = 0; seat < node->seat_count; seat++)
        for (size_t i = 0; i < node->seats[seat].occupant_count; i++)
            PACKED_ROW(table, packed_index("node", index), packed_index("seat", seat),
                       packed_index("process", node->seats[seat].occupants[i].process));
}

void charts_of_nodes(struct json *json, const struct analysis *analysis, const struct excerpt *excerpt)
{
    size_t count = analysis->run->node_count;

    put_nodes(json, analysis);
    packed_table(json, "cpus", add_cpus, analysis, excerpt->nodes, count);
    packed_table(json, "seats", add_seats, analysis, excerpt->nodes, count);
    packed_table(json, "occupants", add_occupants, analysis, excerpt->nodes, count);
}
