/* Runs side by side. People know each by its number, from #1. */
#include "report/sections/compare/compare.h"

#include "base/memory.h"
#include "report/formats/format.h"
#include "report/formats/json_writer.h"
#include "report/sections/code/functions.h"
#include "report/sections/compare/parts.h"

#include <stdlib.h>

static void put_runs(struct doc *doc, const struct comparison *c)
{
    double longest = 0;
    size_t timed = 0;

    for (size_t i = 0; i < c->run_count; i++) {
        longest = fmax(longest, c->runs[i].elapsed_s);
        timed += c->runs[i].timed;
    }
    doc_table(doc, "runs", EVERYWHERE);
    for (size_t i = 0; i < c->run_count; i++) {
        const struct compared_run *run = &c->runs[i];

        doc_row(doc);
        doc_put(doc, NULL, "Run", value_text(number_of(i).text));
        doc_put(doc, "path", "File", shown_as(value_code(run->path), run->name));
        doc_put(doc, "state", "State",
                styled(shown_as(value_text(run_state_names[run->state]),
                                run->source == SOURCE_COLLECTOR ? NULL : "imported"),
                       run->timed ? STYLE_PLAIN : STYLE_WARNING));
        doc_put(doc, "source", NULL, value_text(run_source_names[run->source]));
        doc_put(doc, "elapsed_s", "Elapsed", elapsed(run->elapsed_s));
        doc_put(doc, NULL, doc_is(doc, IN_PAGE) ? "" : NULL,
                value_bar(run->timed ? run->elapsed_s / longest : NAN, 0));
        /* A scaling study has speed-ups of its own, from another base. */
        doc_put(doc, "speedup", has_study(c) || timed < 2 ? NULL : "Speed-up over #1",
                value_ratio(run->speedup));
        doc_put(doc, "idle_cores", NULL, count_value(comparison_row(c, "idle_cores")->cells[i].value));
    }
    doc_close(doc);
    if (c->directory)
        doc_put(doc, NULL, "Files are in", value_code(c->directory));
    for (size_t i = 0; i < c->caveat_count; i++)
        doc_warn(doc, "Take care: %s", c->caveats[i]);
    if (doc_list(doc, "caveats", true)) {
        for (size_t i = 0; i < c->caveat_count; i++)
            doc_element(doc, value_text(c->caveats[i]));
        doc_close(doc);
    }
}

static void put_finding_card(struct doc *doc, const struct comparison *c, const struct compared_finding *f)
{
    static const enum style styles[] = { STYLE_NOTE, STYLE_WARNING, STYLE_CRITICAL };
    const bool present = f->severities[c->run_count - 1];
    char *remark = NULL;
    size_t size, last = 0, found = 0;
    FILE *out = must_have(open_memstream(&remark, &size));

    for (size_t i = 0; i < c->run_count; i++) {
        if (!f->severities[i])
            continue;
        fprintf(out, "%s%s in #%zu", found++ ? ", " : "", f->severities[i], i + 1);
        last = i;
    }
    if (found > 1)
        fprintf(out, "; the figures are those of #%zu", last + 1);
    if (f->fate == FATE_UNKNOWN)
        fprintf(out, "; #%zu cannot show it, as it %s", f->silent_run + 1, f->silence);
    fclose(out);
    doc_card(doc, &(struct card){ .style = present                ? styles[f->severity]
                                           : f->fate == FATE_GONE ? STYLE_GOOD
                                                                  : STYLE_DIM,
                                  .badge = f->fate == FATE_KEPT ? "still" : finding_fate_names[f->fate],
                                  .id = f->id,
                                  .title = f->title,
                                  .remark = remark,
                                  .message = f->message,
                                  .fix = f->fate != FATE_GONE && doc_is(doc, IN_PAGE) ? f->fix : NULL });
    free(remark);
}

static void put_findings(struct doc *doc, const struct comparison *c)
{
    const struct compared_finding *end = c->findings + c->finding_count;

    doc_section(doc, "findings", "Findings");
    doc_add(doc, "from #1 to #%zu", c->run_count);
    if (!c->finding_count)
        doc_say(doc, "None in any run.");
    for (const struct compared_finding *f = c->findings; f < end; f++)
        put_finding_card(doc, c, f);
    if (!doc_table(doc, "findings", IN_JSON))
        return;
    for (const struct compared_finding *f = c->findings; f < end; f++) {
        doc_row(doc);
        doc_put(doc, "id", NULL, value_text(f->id));
        doc_put(doc, "title", NULL, value_text(f->title));
        doc_put(doc, "fate", NULL, value_text(finding_fate_names[f->fate]));
        doc_list(doc, "severities", true);
        for (size_t i = 0; i < c->run_count; i++)
            doc_element(doc, value_text(f->severities[i]));
        doc_close(doc);
        doc_put(doc, "message", NULL, value_text(f->message));
        doc_put(doc, "fix", NULL, value_text(f->fix));
    }
    doc_close(doc);
}

static void put_odd_hosts(struct json *json, const struct comparison *c)
{
    json_array(json, "odd_hosts");
    for (size_t i = 0; i < c->odd_host_count; i++)
        json_text(json, NULL, c->odd_hosts[i]);
    json_close(json);
}

void put_comparison(struct doc *doc, const struct comparison *comparison,
                    const struct function_changes *functions)
{
    const char *loss = comparison->scaling_loss;
    char *headline = must_format("%s%s%s", comparison->headline, loss ? " " : "", loss ? loss : "");

    doc_title(doc, as_label("%zu runs compared", comparison->run_count).text);
    doc_object(doc, "verdict", true);
    doc_put(doc, "headline", NULL, value_text(headline));
    doc_close(doc);
    doc_headline(doc, STYLE_PLAIN, headline);
    free(headline);
    put_runs(doc, comparison);
    put_scaling(doc, comparison);
    put_findings(doc, comparison);
    put_function_changes(doc, functions);
    if (doc_is(doc, FOR_PEOPLE)) {
        put_changes(doc, comparison);
    } else {
        put_figure_list(doc, comparison, false);
        put_figure_list(doc, comparison, true);
    }
    if (doc_is(doc, IN_PAGE))
        put_odd_hosts(html_chart_data(doc), comparison);
}
