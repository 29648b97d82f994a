/* Which ranks ran on which host, the block model beside that, and the traffic that left a node. */
#include "analyzer/placement/placement.h"
#include "analyzer/devices/gpus.h"
#include "analyzer/placement/binding.h"
#include "analyzer/rank_map/launch/map_launch.h"
#include "base/cpulist.h"
#include "base/memory.h"
#include "report/sections/shared.h"

#define USUAL_HOSTS 16
#define BRIEF_RANKS 8
#define USUAL_RANKS 32

static void put_pattern(struct doc *doc, const struct run *run, const struct placement *placement)
{
    size_t each = run->nodes[0].process_count;
    bool numbered = run->processes[run->process_count - 1].rank != UNKNOWN;

    doc_put(doc, "pattern", NULL, value_text(pattern_names[placement->pattern]));
    doc_put(doc, "plane_size", NULL, value_integer(placement->plane_size));
    doc_say(doc, "%s on %s", as_count(run->process_count, numbered ? "rank" : "process").text,
            as_count(run->node_count, "host").text);
    if (placement->pattern == PATTERN_UNKNOWN)
        doc_add(doc, "; the pattern is unknown.");
    else if (placement->pattern == PATTERN_PLANE)
        doc_add(doc, ": plane placement, %s at a time.", as_integer(placement->plane_size).text);
    else if (placement->modelled && run->node_count > 1 && !placement->moved_count
             && each * run->node_count == run->process_count)
        doc_add(doc, ": block placement, in blocks of %zu.", each);
    else
        doc_add(doc, ": %s placement.", pattern_names[placement->pattern]);
    if (!placement->modelled)
        doc_say(doc, "The block model cannot be replayed, as ranks %s.",
                numbered ? "are missing" : "have no numbers");
}

static void put_model(struct doc *doc, const struct run *run, const struct placement *placement)
{
    if (!doc_object(doc, "model", placement->modelled))
        return;
    char *moved = ranklist_format(placement->moved, placement->moved_count, list_limit(doc));
    bool brief = doc->detail == DETAIL_BRIEF;

    doc_put(doc, "matches", NULL, value_flag(!placement->moved_count));
    doc_put(doc, "moved_rank_count", NULL, value_count(placement->moved_count));
    doc_put(doc, "moved_ranks", NULL, value_text(moved));
    if (doc_list(doc, "differing_hosts", true)) {
        for (size_t i = 0; i < run->node_count; i++)
            if (placement->hosts[i].differs)
                doc_element(doc, value_text(run->nodes[i].host));
        doc_close(doc);
    }
    if (placement->moved_count)
        doc_say(doc, "The equal-quota block model differs on %s, and puts %s elsewhere%s%s.",
                as_count(placement->hosts_differing, "host").text,
                as_count(placement->moved_count, "rank").text, brief ? "" : ": ", brief ? "" : moved);
    else if (run->node_count > 1)
        doc_say(doc, "The equal-quota block model gives the same.");
    free(moved);
    doc_close(doc);
}

static void offer_map(struct doc *doc, const struct run *run, const struct off_node *off,
                      const struct rank_map *map)
{
    const char *format = map_format_of(run);

    if (map->why_none) {
        doc_explain(doc, "There is no rank map, as %s.", map->why_none);
    } else if (!map->node_of) {
        doc_say(doc, "For a run this large, only `rankscope placement` looks for a better rank map.");
    } else if (!map_beats(map, off, fmin(off->observed, fmin(off->block, off->cyclic)))) {
        doc_explain(doc, "No rank map was found that does much better than the best of these.");
    } else {
        doc_say(doc, "Under a rank map that follows the traffic, %s would.",
                as_percent(map->off_node_bytes / off->total).text);
        if (!format)
            return;
        char *command = map_command(run, format, USUAL_MAP_PATH), *line = must_format("%s\n", command);

        doc_add(doc, " This writes it:");
        doc_command(doc, line);
        free(line);
        free(command);
    }
}

static void put_traffic(struct doc *doc, const struct run *run, const struct placement *placement)
{
    const struct off_node *off = &placement->off_node;
    const struct rank_map *map = placement_map(placement, run, MAP_IF_QUICK);

    doc_put(doc, "sent_bytes", NULL, value_byte_sum(off->total));
    doc_put(doc, "unlisted_bytes", NULL, value_byte_sum(off->unlisted));
    doc_object(doc, "off_node_bytes", true);
    doc_put(doc, "observed", NULL, value_byte_sum(off->observed));
    doc_put(doc, "block", NULL, value_byte_sum(off->block));
    doc_put(doc, "cyclic", NULL, value_byte_sum(off->cyclic));
    doc_put(doc, "optimized", NULL, value_byte_sum(map->off_node_bytes));
    doc_close(doc);
    if (off->total > 0 && run->node_count > 1) {
        doc_say(doc, "%s of %s sent point to point left its node",
                as_percent(off->observed / off->total).text, as_bytes(off->total).text);
        if (!isnan(off->block))
            doc_add(doc, "; under block placement %s, under cyclic %s",
                    as_percent(off->block / off->total).text, as_percent(off->cyclic / off->total).text);
        doc_add(doc, ".");
        if (placement->modelled && off->observed > 0 && run->process_count > run->node_count)
            offer_map(doc, run, off, map);
    }
    if (off->unlisted > 0)
        doc_say(doc, "%s went to ranks whose host is not known, and is in no share.",
                as_bytes(off->unlisted).text);
}

static void put_host(struct doc *doc, const struct run *run, const struct placement *placement, size_t index)
{
    const struct node *node = &run->nodes[index];
    const struct placement_host *host = &placement->hosts[index];
    struct label differs = !host->differs ? as_label("%s", "")
                           : host->moved  ? as_count(host->moved, "rank")
                                          : as_label("too few");

    doc_row(doc);
    doc_put(doc, "host", "Host", value_text(node->host));
    doc_put(doc, "rank_count", "Count", value_count(node->process_count));
    doc_put(doc, "ranks", "Ranks",
            value_taken(ranklist_of_processes(run, node->processes, node->process_count, list_limit(doc))));
    doc_put(doc, "model_ranks", "Block model", value_taken(placement_model_ranks(host)));
    doc_put(
        doc, "moved_rank_count", "Differs",
        styled(shown_as(value_integer(placement->modelled ? (int64_t)host->moved : UNKNOWN), differs.text),
               STYLE_WARNING));
    doc_put(doc, "sent_bytes", host->sent_bytes > 0 ? "Sent" : NULL, value_byte_sum(host->sent_bytes));
    doc_put(doc, "off_node_bytes", NULL, value_byte_sum(host->off_node_bytes));
    if (host->sent_bytes > 0)
        doc_put(doc, NULL, "Off node", value_percent(host->off_node_bytes / host->sent_bytes));
}

/* Hosts that differ from the model take the rows first. */
static void put_hosts(struct doc *doc, const struct run *run, const struct placement *placement)
{
    size_t rows = doc_rows(doc, run->node_count, 0, USUAL_HOSTS);
    size_t differing = placement->hosts_differing < rows ? placement->hosts_differing : rows;
    size_t left[2] = { rows - differing, differing };

    if (!rows || !doc_table(doc, "hosts", EVERYWHERE))
        return;
    for (size_t i = 0; i < run->node_count; i++) {
        if (!left[placement->hosts[i].differs])
            continue;
        left[placement->hosts[i].differs]--;
        put_host(doc, run, placement, i);
    }
    doc_close(doc);
    doc_left_out(doc, run->node_count - rows, "host");
}

static bool is_described(const struct process *p)
{
    return p->bound_to || p->visible_gpus || (p->thread_count && p->threads[0].seen_cpus);
}

/* A log gives one CPU for each thread. */
static char *cpus_seen(const struct process *p)
{
    hwloc_bitmap_t cpus = must_have(hwloc_bitmap_alloc());

    for (size_t i = 0; i < p->thread_count; i++) {
        hwloc_bitmap_t seen = cpulist_parse(p->threads[i].seen_cpus);

        if (seen)
            hwloc_bitmap_or(cpus, cpus, seen);
        hwloc_bitmap_free(seen);
    }

    char *list = hwloc_bitmap_iszero(cpus) ? NULL : cpulist_format(cpus);
    hwloc_bitmap_free(cpus);
    return list;
}

static void put_described_rank(struct doc *doc, const struct node *node, const struct process *p)
{
    device_set gpus;

    doc_row(doc);
    doc_put(doc, "rank", "Rank", value_integer(p->rank));
    doc_put(doc, "host", "Host", value_text(node->host));
    doc_put(doc, "bound_to", "Bound to (logical)", value_text(p->bound_to));
    doc_put(doc, "seen_cpus", "Ran on CPUs", value_taken(cpus_seen(p)));
    doc_put(doc, "visible_gpus", "Saw GPUs",
            value_taken(set_read(p->visible_gpus, node->gpu_count, &gpus) ? gpu_numbers(node, gpus) : NULL));
}

/* What an imported log says beside CPU masks. It cannot be drawn, as the hardware is unknown. */
static void put_reported_bindings(struct doc *doc, const struct run *run)
{
    size_t count = 0;

    for (size_t i = 0; run->source == SOURCE_PLACEMENT_LOG && i < run->process_count; i++)
        count += is_described(&run->processes[i]);

    size_t rows = doc_rows(doc, count, BRIEF_RANKS, USUAL_RANKS);
    if (!rows || !doc_table(doc, "reported_bindings", FOR_PEOPLE | IN_JSON))
        return;
    for (const struct process *p = run->processes; rows && count; p++)
        if (is_described(p)) {
            put_described_rank(doc, &run->nodes[p->node], p);
            rows--;
            count--;
        }
    doc_close(doc);
    doc_left_out(doc, count, "rank");
}

static void put_each_rank(struct doc *doc, const struct analysis *analysis)
{
    const struct run *run = analysis->run;

    if (!doc_table(doc, "placement", IN_CSV))
        return;
    for (size_t i = 0; i < run->process_count; i++) {
        const struct process *p = &run->processes[i];
        int64_t model = placement_model_node(analysis->placement, run, p->rank);
        bool measured = p->thread_count && p->threads[0].window_cpu_ns != UNKNOWN;

        doc_row(doc);
        put_process(doc, run, p);
        doc_put(doc, "model_host", NULL, value_text(model == UNKNOWN ? NULL : run->nodes[model].host));
        doc_put(doc, "affinity", NULL, value_text(p->affinity));
        doc_put(doc, "working_threads", NULL,
                value_integer(measured ? (int64_t)analysis->binding->widths[i] : UNKNOWN));
    }
    doc_close(doc);
}

void placement_section(struct doc *doc, const struct analysis *analysis)
{
    doc_section(doc, "placement", "Placement");
    put_pattern(doc, analysis->run, analysis->placement);
    put_model(doc, analysis->run, analysis->placement);
    put_traffic(doc, analysis->run, analysis->placement);
    put_hosts(doc, analysis->run, analysis->placement);
    put_reported_bindings(doc, analysis->run);
    put_each_rank(doc, analysis);
    doc_chart(doc, "traffic");
}
