/* Which ranks ran on which host, the block model beside that, and the traffic that left a node. */
#include "analyzer/placement/placement.h"
#include "analyzer/placement/binding.h"
#include "report/sections/shared.h"

#define USUAL_HOSTS 16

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

static void put_traffic(struct doc *doc, const struct run *run, const struct off_node *off)
{
    doc_put(doc, "sent_bytes", NULL, value_byte_sum(off->total));
    doc_put(doc, "unlisted_bytes", NULL, value_byte_sum(off->unlisted));
    doc_object(doc, "off_node_bytes", true);
    doc_put(doc, "observed", NULL, value_byte_sum(off->observed));
    doc_put(doc, "block", NULL, value_byte_sum(off->block));
    doc_put(doc, "cyclic", NULL, value_byte_sum(off->cyclic));
    doc_close(doc);
    if (off->total > 0 && run->node_count > 1) {
        doc_say(doc, "%s of %s sent point to point left its node",
                as_percent(off->observed / off->total).text, as_bytes(off->total).text);
        if (!isnan(off->block))
            doc_add(doc, "; under block placement %s, under cyclic %s",
                    as_percent(off->block / off->total).text, as_percent(off->cyclic / off->total).text);
        doc_add(doc, ".");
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
    put_traffic(doc, analysis->run, &analysis->placement->off_node);
    put_hosts(doc, analysis->run, analysis->placement);
    put_each_rank(doc, analysis);
    doc_chart(doc, "traffic");
}
