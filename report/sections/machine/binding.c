/* Who ran on which CPUs: one node of each kind. */
#include "report/charts/cores.h"
#include "report/sections/shared.h"

#define USUAL_GROUPS 4
#define USUAL_HOSTS 3
#define USUAL_MASKS 12

static void put_mask(struct doc *doc, const struct run *run, const struct seat *seat)
{
    doc_row(doc);
    doc_put(doc, "cpus", "Mask", value_text(seat->cpus));
    doc_put(doc, "ranks", "Ranks", value_taken(seat_ranks(run, seat, list_limit(doc))));
    doc_put(doc, "threads", "Threads", value_count(seat->thread_count));
    doc_put(doc, "busy_cpus", "CPUs used", value_ratio(seat->busy));
    doc_put(doc, "wanted_cpus", "CPUs wanted", value_ratio(seat->demand));
    doc_put(doc, "crowded", "",
            styled(shown_as(value_flag(seat->crowded), seat->crowded ? "crowded" : ""), STYLE_CRITICAL));
}

/* People get the masks that the drawing does not spell out: shared ones, and those behind narrower ones. */
static void put_masks(struct doc *doc, const struct run *run, const struct node_binding *node)
{
    bool *drawn = must_calloc(node->seat_count, sizeof *drawn);
    size_t rows = 0, most = doc_rows(doc, node->seat_count, 0, USUAL_MASKS);

    for (size_t i = 0; doc_is(doc, IN_TEXT) && node->hardware && i < node->hardware->cpu_count; i++)
        if (node->cpus[i].seat != UNKNOWN)
            drawn[node->cpus[i].seat] = true;
    doc_table(doc, "seats", EVERYWHERE);
    for (size_t i = 0; i < node->seat_count; i++)
        if ((!drawn[i] || node->seats[i].crowded || node->seats[i].rank_count != 1) && ++rows <= most)
            put_mask(doc, run, &node->seats[i]);
    doc_close(doc);
    doc_left_out(doc, rows > most ? rows - most : 0, "mask");
    free(drawn);
}

static void put_cpus(struct doc *doc, const struct node_binding *node)
{
    if (!node->hardware) {
        doc_put(doc, "cpus", NULL, value_text(NULL));
        return;
    }
    doc_table(doc, "cpus", IN_JSON);
    for (size_t i = 0; i < node->hardware->cpu_count; i++) {
        const struct cpu *cpu = &node->hardware->cpus[i];

        doc_row(doc);
        doc_put(doc, "cpu", NULL, value_integer(cpu->cpu));
        doc_put(doc, "core", NULL, value_integer(cpu->core));
        doc_put(doc, "numa", NULL, value_integer(cpu->numa));
        doc_put(doc, "socket", NULL, value_integer(cpu->socket));
        doc_put(doc, "use", NULL, value_text(cpu_use_names[node->cpus[i].use]));
        doc_put(doc, "seat", NULL, value_integer(node->cpus[i].seat));
        doc_put(doc, "busy", NULL, value_percent(node->cpus[i].busy));
    }
    doc_close(doc);
}

static void put_groups(struct doc *doc, const struct run *run, const struct binding *binding)
{
    if (!doc_table(doc, "binding", IN_JSON))
        return;
    for (const struct node_group *g = binding->groups; g < binding->groups + binding->group_count; g++) {
        const struct node_binding *node = &binding->nodes[g->nodes[0]];

        if (!node->seat_count)
            continue;
        doc_row(doc);
        doc_list(doc, "hosts", true);
        for (size_t i = 0; i < g->node_count; i++)
            doc_element(doc, value_text(run->nodes[g->nodes[i]].host));
        doc_close(doc);
        put_masks(doc, run, node);
        put_cpus(doc, node);
    }
    doc_close(doc);
}

static void draw_group(struct doc *doc, const struct analysis *analysis, const struct node_group *group)
{
    const struct run *run = analysis->run;
    const struct node_binding *node = &analysis->binding->nodes[group->nodes[0]];
    size_t named = doc_rows(doc, group->node_count, 0, USUAL_HOSTS);

    doc_say(doc, "%s", run->nodes[group->nodes[0]].host);
    for (size_t i = 1; i < named; i++)
        doc_add(doc, "%s%s", i == 1 ? "; likewise " : ", ", run->nodes[group->nodes[i]].host);
    if (named < group->node_count)
        doc_add(doc, " and %zu more", group->node_count - named);
    if (node->hardware)
        draw_cores(doc_terminal(doc), run, analysis->binding, node);
    else
        doc_add(doc, " (its hardware is unknown, or lacks these CPUs)");
    put_masks(doc, run, node);
}

static bool has_crowding(const struct node_binding *node)
{
    for (size_t i = 0; i < node->seat_count; i++)
        if (node->seats[i].crowded)
            return true;
    return false;
}

/* The crowded ones first. */
static void draw_groups(struct doc *doc, const struct analysis *analysis)
{
    const struct binding *binding = analysis->binding;
    size_t groups = 0, most = doc_rows(doc, binding->group_count, 0, USUAL_GROUPS);
    bool drew = false;

    for (int crowded = 1; crowded >= 0; crowded--) {
        for (const struct node_group *g = binding->groups; g < binding->groups + binding->group_count; g++) {
            const struct node_binding *node = &binding->nodes[g->nodes[0]];

            if (!node->seat_count || has_crowding(node) != crowded || ++groups > most)
                continue;
            if (groups == 1)
                doc_section(doc, "binding", "Binding");
            draw_group(doc, analysis, g);
            drew |= node->hardware != NULL;
        }
    }
    doc_left_out(doc, groups > most ? groups - most : 0, "node layout");
    if (drew)
        text_line(doc_terminal(doc), "  " CORES_LEGEND);
}

void binding_section(struct doc *doc, const struct analysis *analysis)
{
    put_groups(doc, analysis->run, analysis->binding);
    doc_chart(doc, "machines");
    if (doc_is(doc, IN_TEXT) && doc->detail != DETAIL_BRIEF)
        draw_groups(doc, analysis);
}
