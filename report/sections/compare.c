/* Runs side by side. People know each by its number, from #1. */
#include "report/sections/compare.h"

#include "analyzer/verdict.h"
#include "base/memory.h"
#include "report/sections/code/functions.h"

#include <math.h>
#include <stdlib.h>

#define USUAL_CALLS 6
#define SMALLEST_SHARE_OF_LOSS 0.01
#define WIDEST_CELL 18 /* on a terminal; longer texts get a line each */

static struct label number_of(size_t run)
{
    return as_label("#%zu", run + 1);
}

static struct value elapsed(double seconds)
{
    return value_duration(isnan(seconds) ? UNKNOWN : llround(seconds * 1e9));
}

static void put_runs(struct doc *doc, const struct comparison *c)
{
    double longest = 0;

    for (size_t i = 0; i < c->run_count; i++)
        longest = fmax(longest, c->runs[i].elapsed_s);
    doc_table(doc, "runs", EVERYWHERE);
    for (size_t i = 0; i < c->run_count; i++) {
        const struct compared_run *run = &c->runs[i];

        doc_row(doc);
        doc_put(doc, NULL, "Run", value_text(number_of(i).text));
        doc_put(doc, "path", "File", value_code(run->path));
        doc_put(doc, "state", "State",
                styled(shown_as(value_text(run_state_names[run->state]),
                                run->source == SOURCE_COLLECTOR ? NULL : "imported"),
                       run->timed ? STYLE_PLAIN : STYLE_WARNING));
        doc_put(doc, "source", NULL, value_text(run_source_names[run->source]));
        doc_put(doc, "elapsed_s", "Elapsed", elapsed(run->elapsed_s));
        doc_put(doc, NULL, doc_is(doc, IN_PAGE) ? "" : NULL, value_bar(run->elapsed_s / longest, 0));
        /* A scaling study has speed-ups of its own, from another base. */
        doc_put(doc, "speedup", c->scaling ? NULL : "Speed-up over #1", value_ratio(run->speedup));
    }
    doc_close(doc);
    for (size_t i = 0; i < c->caveat_count; i++)
        doc_warn(doc, "Take care: %s", c->caveats[i]);
    if (doc_list(doc, "caveats", true)) {
        for (size_t i = 0; i < c->caveat_count; i++)
            doc_element(doc, value_text(c->caveats[i]));
        doc_close(doc);
    }
}

static void put_scaling_parts(struct doc *doc, const struct scaling_point *point)
{
    doc_put(doc, "lost_speedup", NULL, value_ratio(point->lost_speedup));
    doc_put(doc, "grew_most", NULL,
            value_text(point->grew_most == PART_COUNT ? NULL : time_part_keys[point->grew_most]));
    if (!doc_is(doc, IN_JSON))
        return;
    doc_table(doc, "parts", IN_JSON);
    for (enum time_part part = 0; part < PART_COUNT; part++) {
        const struct scaling_part *own = &point->parts[part];

        doc_row(doc);
        doc_put(doc, "name", NULL, value_text(time_part_keys[part]));
        doc_put(doc, "core_hours", NULL, value_amount(own->core_hours));
        doc_put(doc, "added_core_hours", NULL, value_amount(own->added_core_hours));
        doc_put(doc, "share_of_loss", NULL, value_percent(own->share_of_loss));
        doc_put(doc, "lost_speedup", NULL, value_ratio(own->share_of_loss * point->lost_speedup));
    }
    doc_close(doc);
}

static bool explains_a_loss(const struct comparison *c, enum time_part part)
{
    for (const struct scaling_point *p = c->scaling; p < c->scaling + c->run_count; p++)
        if (fabs(p->parts[part].share_of_loss) >= SMALLEST_SHARE_OF_LOSS)
            return true;
    return false;
}

static void put_losses(struct doc *doc, const struct comparison *c)
{
    if (!c->scaling_loss || !doc_table(doc, "losses", FOR_PEOPLE))
        return;
    for (enum time_part part = 0; part < PART_COUNT; part++) {
        if (!explains_a_loss(c, part))
            continue;
        doc_row(doc);
        doc_put(doc, NULL, "Speed-up lost to", value_text(time_part_words[part]));
        for (const struct scaling_point *p = c->scaling; p < c->scaling + c->run_count; p++) {
            const double share = p->parts[part].share_of_loss;
            const struct label words = as_label("%.2f (%.0f%%)", share * p->lost_speedup, 100 * share);

            doc_put(doc, NULL, number_of(p->run).text,
                    shown_as(value_ratio(share), isnan(share) ? NULL : words.text));
        }
    }
    doc_close(doc);
    doc_explain(doc, "A part costs speed-up when its core time grows. Computing grows if every rank repeats "
                     "some work, or if ranks slow each other down, as over memory.");
}

static void put_scaling(struct doc *doc, const struct comparison *c)
{
    if (!c->scaling) {
        doc_list(doc, "scaling", false);
        return;
    }
    doc_section(doc, "scaling", "Scaling");
    doc_table(doc, "scaling", EVERYWHERE);
    for (const struct scaling_point *p = c->scaling; p < c->scaling + c->run_count; p++) {
        struct label hours = as_label(p->core_hours < 100 ? "%#.3g" : "%.0f", p->core_hours);

        doc_row(doc);
        doc_put(doc, "run", "Run", shown_as(value_count(p->run), number_of(p->run).text));
        doc_put(doc, "nodes", "Nodes", value_integer(p->nodes));
        doc_put(doc, "ranks", "Ranks", value_integer(p->ranks));
        doc_put(doc, "cores", "Cores", value_integer(p->cores));
        doc_put(doc, "elapsed_s", "Elapsed", elapsed(p->elapsed_s));
        doc_put(doc, "speedup", "Speed-up", value_ratio(p->speedup));
        doc_put(doc, "efficiency", "Efficiency", value_ratio(p->efficiency));
        doc_put(doc, "core_hours", "Core-hours",
                shown_as(value_amount(p->core_hours), isnan(p->core_hours) ? NULL : hours.text));
        put_scaling_parts(doc, p);
    }
    doc_close(doc);
    doc_explain(
        doc,
        "Against the smallest finished run, for the same total work. A core is a rank or OpenMP thread.");
    put_losses(doc, c);
    doc_chart(doc, "scaling");
}

static void put_finding_card(struct doc *doc, const struct comparison *c, const struct compared_finding *f)
{
    static const struct {
        const char *badge;
        enum style style;
    } fates[] = {
        [FATE_GONE] = { "gone", STYLE_GOOD },      [FATE_NEW] = { "new", STYLE_WARNING },
        [FATE_KEPT] = { "still", STYLE_NOTE },     [FATE_BETWEEN] = { "between", STYLE_DIM },
        [FATE_UNKNOWN] = { "unknown", STYLE_DIM },
    };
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
        fputs("; the other run holds too little to show it", out);
    fclose(out);
    doc_card(doc, &(struct card){ .style = fates[f->fate].style,
                                  .badge = fates[f->fate].badge,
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

static struct value cell_value(const struct comparison *c, const struct compare_row *row, size_t run)
{
    const struct compare_cell *cell = &row->cells[run];
    bool unset = !cell->text && row->section == COMPARE_SETTINGS && c->runs[run].source == SOURCE_COLLECTOR;

    switch (row->unit) {
    case COMPARE_TEXT:
        return shown_as(value_code(cell->text), unset ? "(unset)" : NULL);
    case COMPARE_COUNT:
        return value_integer(isnan(cell->value) ? UNKNOWN : llround(cell->value));
    case COMPARE_SECONDS:
        return elapsed(cell->value);
    case COMPARE_BYTES:
        return value_byte_sum(cell->value);
    default:
        return value_ratio(cell->value);
    }
}

/* Against the first run; empty where that would be noise or make no sense. */
static struct label change_words(const struct compare_row *row, size_t run)
{
    double change = row->cells[run].change;

    if (!row->differs || isnan(change) || (row->unit != COMPARE_SECONDS && row->unit != COMPARE_BYTES))
        return as_label("%s", "");
    return change >= 9 ? as_label("%.0fx", change + 1) : as_label("%+.0f%%", change * 100);
}

static bool is_known(const struct comparison *c, const struct compare_row *row)
{
    for (size_t i = 0; i < c->run_count; i++)
        if (row->cells[i].text || !isnan(row->cells[i].value))
            return true;
    return false;
}

static bool is_change(const struct doc *doc, const struct comparison *c, const struct compare_row *row)
{
    return row->differs
           || (is_known(c, row) && (doc->detail == DETAIL_ALL || row->section == COMPARE_BALANCE));
}

static bool fits_a_table(const struct doc *doc, const struct comparison *c, const struct compare_row *row)
{
    for (size_t i = 0; doc_is(doc, IN_TEXT) && i < c->run_count; i++)
        if (row->cells[i].text && text_width(row->cells[i].text) > WIDEST_CELL)
            return false;
    return true;
}

static void put_row(struct doc *doc, const struct comparison *c, const struct compare_row *row,
                    bool first_of_its_kind)
{
    if (first_of_its_kind) {
        struct label title = as_label("%s%s", compare_section_titles[row->section],
                                      row->section == COMPARE_CALLS     ? ", per rank"
                                      : row->section == COMPARE_ACCOUNT ? ", per core"
                                                                        : "");

        doc_row(doc);
        doc_put(doc, NULL, "", styled(value_text(title.text), STYLE_BOLD));
    }
    doc_row(doc);
    doc_put(doc, NULL, "", value_taken(must_format("  %s", row->label)));
    for (size_t i = 0; i < c->run_count; i++) {
        doc_put(doc, NULL, number_of(i).text, cell_value(c, row, i));
        if (i + 1 == c->run_count || doc_is(doc, IN_PAGE))
            doc_put(doc, NULL, as_label("#%zu against #1", i + 1).text,
                    shown_as(value_percent(row->cells[i].change), change_words(row, i).text));
    }
}

static void put_table(struct doc *doc, const struct comparison *c, bool changes)
{
    size_t calls = 0, most_calls = doc_rows(doc, c->row_count, 0, USUAL_CALLS);
    const struct compare_row *above = NULL;

    doc_table(doc, "figures", FOR_PEOPLE);
    for (const struct compare_row *row = c->rows; row < c->rows + c->row_count; row++) {
        if (is_change(doc, c, row) != changes || !is_known(c, row) || !fits_a_table(doc, c, row)
            || (row->section == COMPARE_CALLS && ++calls > most_calls))
            continue;
        put_row(doc, c, row, !above || above->section != row->section);
        above = row;
    }
    doc_close(doc);
}

static void put_changes(struct doc *doc, const struct comparison *c)
{
    doc_section(doc, "changes", "What changed");
    put_table(doc, c, true);
    for (const struct compare_row *row = c->rows; row < c->rows + c->row_count; row++) {
        if (!is_change(doc, c, row) || fits_a_table(doc, c, row))
            continue;
        doc_heading(doc, row->label);
        for (size_t i = 0; i < c->run_count; i++)
            doc_put(doc, NULL, number_of(i).text, cell_value(c, row, i));
    }
    if (doc_is(doc, IN_PAGE)) {
        doc_section(doc, "rest", "The rest");
        doc_add(doc, "unchanged, or known for too few runs to tell");
        put_table(doc, c, false);
    } else if (doc->detail != DETAIL_ALL) {
        doc_heading(doc, NULL);
        doc_add(doc, "Figures that did not change are left out; --all shows them.");
    }
}

static void put_figures(struct doc *doc, const struct comparison *c, bool of_account)
{
    static const char *const units[] = { "text", "count", "seconds", "bytes", "share" };

    doc_table(doc, of_account ? "account" : "figures", IN_JSON);
    for (const struct compare_row *row = c->rows; row < c->rows + c->row_count; row++) {
        if ((row->section == COMPARE_ACCOUNT) != of_account)
            continue;
        doc_row(doc);
        doc_put(doc, "section", NULL, value_text(compare_section_keys[row->section]));
        doc_put(doc, "key", NULL, value_text(row->key));
        doc_put(doc, "label", NULL, value_text(row->label));
        doc_put(doc, "unit", NULL, value_text(units[row->unit]));
        doc_put(doc, "differs", NULL, value_flag(row->differs));
        doc_list(doc, "values", true);
        for (size_t i = 0; i < c->run_count; i++)
            doc_element(doc, row->unit == COMPARE_TEXT ? value_text(row->cells[i].text)
                                                       : value_amount(row->cells[i].value));
        doc_close(doc);
        doc_list(doc, "changes", true);
        for (size_t i = 0; i < c->run_count; i++)
            doc_element(doc, value_percent(row->cells[i].change));
        doc_close(doc);
    }
    doc_close(doc);
}

void put_comparison(struct doc *doc, const struct comparison *comparison,
                    const struct function_changes *functions)
{
    char *speed = comparison_headline(comparison), *loss = comparison->scaling_loss;
    char *headline = must_format("%s%s%s", speed, loss ? " " : "", loss ? loss : "");

    doc_title(doc, as_label("%zu runs compared", comparison->run_count).text);
    doc_object(doc, "verdict", true);
    doc_put(doc, "headline", NULL, value_text(headline));
    doc_close(doc);
    doc_headline(doc, STYLE_PLAIN, headline);
    free(headline);
    free(speed);
    put_runs(doc, comparison);
    put_scaling(doc, comparison);
    put_findings(doc, comparison);
    put_function_changes(doc, functions);
    if (doc_is(doc, FOR_PEOPLE)) {
        put_changes(doc, comparison);
    } else {
        put_figures(doc, comparison, false);
        put_figures(doc, comparison, true);
    }
}
