#include "report/text/placement.h"

#include "analyzer/ranklist.h"
#include "base/units.h"
#include "report/table.h"
#include "report/text/binding.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#define HOST_ROWS 16

static struct label pattern_phrase(const struct run *run, const struct placement *placement)
{
    struct label phrase = { "; the pattern is unknown" };
    size_t each = run->nodes[0].process_count;
    bool equal = placement->modelled && run->node_count > 1 && !placement->moved_count
                 && each * run->node_count == run->process_count;

    if (placement->pattern == PATTERN_PLANE)
        snprintf(phrase.text, sizeof phrase.text, ": plane placement, %" PRId64 " at a time",
                 placement->plane_size);
    else if (equal)
        snprintf(phrase.text, sizeof phrase.text, ": block placement, in blocks of %zu", each);
    else if (placement->pattern != PATTERN_UNKNOWN)
        snprintf(phrase.text, sizeof phrase.text, ": %s placement", pattern_names[placement->pattern]);
    return phrase;
}

static void put_pattern(FILE *out, const struct run *run, const struct placement *placement,
                        enum detail detail)
{
    bool numbered = run->processes[run->process_count - 1].rank != UNKNOWN;

    text_line(out, "  %s on %s%s.", as_count(run->process_count, numbered ? "rank" : "process").text,
              as_count(run->node_count, "host").text, pattern_phrase(run, placement).text);
    if (!placement->modelled) {
        text_line(out, "  The block model cannot be replayed, as ranks %s.",
                  numbered ? "are missing" : "have no numbers");
    } else if (placement->moved_count) {
        char *moved = ranklist_format(placement->moved, placement->moved_count,
                                      detail == DETAIL_ALL ? RANKLIST_WHOLE : RANKLIST_SHORT);

        text_wrap(out, "  ", "The equal-quota block model differs on %s, and puts %s elsewhere%s%s.",
                  as_count(placement->hosts_differing, "host").text,
                  as_count(placement->moved_count, "rank").text, detail == DETAIL_BRIEF ? "" : ": ",
                  detail == DETAIL_BRIEF ? "" : moved);
        free(moved);
    } else if (run->node_count > 1) {
        text_line(out, "  The equal-quota block model gives the same.");
    }
}

static void put_traffic(FILE *out, const struct run *run, const struct off_node *off)
{
    if (off->total > 0 && run->node_count > 1) {
        text_put(out, "  %s of %s sent point to point left its node",
                 as_percent(off->observed / off->total).text, as_bytes(off->total).text);
        if (!isnan(off->block))
            text_put(out, "; under block placement %s, under cyclic %s",
                     as_percent(off->block / off->total).text, as_percent(off->cyclic / off->total).text);
        text_line(out, ".");
    }
    if (off->unlisted > 0)
        text_line(out, "  %s went to ranks whose host is not known, and is in no share.",
                  as_bytes(off->unlisted).text);
}

static void add_host(struct table *table, const struct run *run, const struct placement *placement,
                     size_t index, size_t limit)
{
    const struct node *node = &run->nodes[index];
    const struct placement_host *host = &placement->hosts[index];
    char *ranks = ranklist_of_processes(run, node->processes, node->process_count, limit);
    char *model = placement_model_ranks(host);
    bool sent = host->sent_bytes > 0;

    table_text(table, node->host);
    table_cell(table, "%zu", node->process_count);
    table_text(table, *ranks ? ranks : NULL);
    table_text(table, model);
    table_text(table, !host->differs ? "" : host->moved ? as_count(host->moved, "rank").text : "too few");
    table_style(table, STYLE_WARNING);
    table_text(table, sent ? as_bytes(host->sent_bytes).text : "");
    table_text(table, sent ? as_percent(host->off_node_bytes / host->sent_bytes).text : "");
    free(ranks);
    free(model);
}

/* Hosts that differ from the model take the rows first. */
static void put_hosts(FILE *out, const struct run *run, const struct placement *placement, bool all)
{
    struct table *table = table_new("<Host|Count|?<Ranks|?<Block model|?<Differs|?Sent|?Off node");
    size_t rows = all || run->node_count < HOST_ROWS ? run->node_count : HOST_ROWS;
    size_t differing = placement->hosts_differing < rows ? placement->hosts_differing : rows;
    size_t left[2] = { rows - differing, differing };

    for (size_t i = 0; i < run->node_count; i++)
        if (left[placement->hosts[i].differs]) {
            left[placement->hosts[i].differs]--;
            add_host(table, run, placement, i, all ? RANKLIST_WHOLE : RANKLIST_SHORT);
        }
    fputc('\n', out);
    table_print(table, out, 2);
    if (rows < run->node_count)
        text_line(out, "  ... and %s; --all shows them.", as_count(run->node_count - rows, "more host").text);
}

void text_placement(FILE *out, const struct run *run, const struct placement *placement,
                    const struct binding *binding, enum detail detail)
{
    text_heading(out, "Placement");
    put_pattern(out, run, placement, detail);
    put_traffic(out, run, &placement->off_node);
    if (detail == DETAIL_BRIEF)
        return;
    put_hosts(out, run, placement, detail == DETAIL_ALL);
    text_binding(out, run, binding, detail == DETAIL_ALL);
}
