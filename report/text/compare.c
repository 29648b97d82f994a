#include "report/text/compare.h"

#include "base/memory.h"
#include "base/units.h"
#include "report/table.h"

#include <math.h>
#include <stdlib.h>

enum { BRIEF_CALLS = 6, WIDEST_CELL = 18 };

static struct label as_time(double seconds)
{
    return as_duration(isnan(seconds) ? UNKNOWN : llround(seconds * 1e9));
}

static void print_runs(FILE *out, const struct comparison *c)
{
    struct table *table = table_new("Run|<File|<State|Elapsed|?Speed-up");

    for (size_t i = 0; i < c->run_count; i++) {
        const struct compared_run *run = &c->runs[i];

        table_cell(table, "#%zu", i + 1);
        table_text(table, run->path);
        table_text(table, run->source == SOURCE_COLLECTOR ? run_state_names[run->state] : "imported");
        table_text(table, as_time(run->elapsed_s).text);
        table_text(table, c->scaling ? NULL : as_ratio(run->speedup).text); /* the study has its own base */
    }
    table_print(table, out, 0);
    if (c->caveat_count > 0)
        fputc('\n', out);
    for (size_t i = 0; i < c->caveat_count; i++)
        text_item(out, STYLE_WARNING, "Take care: ", "%s", c->caveats[i]);
}

static void print_scaling(FILE *out, const struct comparison *c)
{
    struct table *table = table_new("Run|Nodes|Ranks|Cores|Elapsed|Speed-up|Efficiency|Core-hours");

    text_heading(out, "Scaling");
    for (const struct scaling_point *point = c->scaling; point < c->scaling + c->run_count; point++) {
        table_cell(table, "#%zu", point->run + 1);
        table_text(table, as_integer(point->nodes).text);
        table_text(table, as_integer(point->ranks).text);
        table_text(table, as_integer(point->cores).text);
        table_text(table, as_time(point->elapsed_s).text);
        table_text(table, as_ratio(point->speedup).text);
        table_text(table, as_ratio(point->efficiency).text);
        if (isnan(point->core_hours))
            table_text(table, NULL);
        else
            table_cell(table, point->core_hours < 100 ? "%#.3g" : "%.0f", point->core_hours);
    }
    table_print(table, out, 2);
    text_wrap(
        out, "  ",
        "Against the smallest finished run, for the same total work. A core is a rank or OpenMP thread.");
}

static void print_findings(FILE *out, const struct comparison *c)
{
    static const struct {
        const char *lead;
        enum style style;
    } fates[] = {
        [FATE_GONE] = { "  gone     ", STYLE_GOOD },   [FATE_NEW] = { "  new      ", STYLE_WARNING },
        [FATE_KEPT] = { "  still    ", STYLE_PLAIN },  [FATE_BETWEEN] = { "  between  ", STYLE_DIM },
        [FATE_UNKNOWN] = { "  unknown  ", STYLE_DIM },
    };

    text_heading(out, "Findings, from #1 to #%zu", c->run_count);
    if (c->finding_count == 0)
        text_line(out, "  None in any run.");
    for (const struct compared_finding *f = c->findings; f < c->findings + c->finding_count; f++) {
        size_t last = c->run_count - 1;

        while (!f->severities[last])
            last--;
        text_item(out, fates[f->fate].style, fates[f->fate].lead, "%s (%s in #%zu): %s%s", f->id,
                  f->severities[last], last + 1, f->message,
                  f->fate == FATE_UNKNOWN ? " The other run holds too little to show it." : "");
    }
}

static const char *cell_text(const struct compare_row *row, const struct comparison *c, size_t run)
{
    if (row->cells[run].text)
        return row->cells[run].text;
    return row->section == COMPARE_SETTINGS && c->runs[run].source == SOURCE_COLLECTOR ? "(unset)" : "-";
}

static bool fits_a_table(const struct compare_row *row, const struct comparison *c)
{
    for (size_t i = 0; i < c->run_count; i++)
        if (row->cells[i].text && text_width(row->cells[i].text) > WIDEST_CELL)
            return false;
    return true;
}

static bool is_shown(const struct compare_row *row, const struct comparison *c, bool full)
{
    bool known = false;

    for (size_t i = 0; i < c->run_count; i++)
        known |= row->cells[i].text || !isnan(row->cells[i].value);
    return row->differs || (known && (full || row->section == COMPARE_BALANCE));
}

static struct label as_value(double value, enum compare_unit unit)
{
    if (unit == COMPARE_COUNT)
        return as_integer(isnan(value) ? UNKNOWN : llround(value));
    return unit == COMPARE_SECONDS ? as_time(value)
           : unit == COMPARE_BYTES ? as_bytes(value)
                                   : as_ratio(value);
}

static void add_row(struct table *table, const struct compare_row *row, const struct comparison *c)
{
    double change = row->cells[c->run_count - 1].change;

    table_cell(table, "  %s", row->label);
    for (size_t i = 0; i < c->run_count; i++)
        table_text(table, row->unit == COMPARE_TEXT ? cell_text(row, c, i)
                                                    : as_value(row->cells[i].value, row->unit).text);
    if (!row->differs || isnan(change) || (row->unit != COMPARE_SECONDS && row->unit != COMPARE_BYTES))
        table_text(table, "");
    else if (change >= 9)
        table_cell(table, "%.0fx", change + 1);
    else
        table_cell(table, "%+.0f%%", change * 100);
}

static struct table *figures_table(const struct comparison *c)
{
    char *titles = must_format("<");

    for (size_t i = 0; i <= c->run_count; i++) {
        char *more =
            i < c->run_count ? must_format("%s|#%zu", titles, i + 1) : must_format("%s|?Change", titles);
        free(titles);
        titles = more;
    }
    struct table *table = table_new(titles);
    free(titles);
    return table;
}

static void print_figures(FILE *out, const struct comparison *c, bool full)
{
    struct table *table = figures_table(c);
    const struct compare_row *above = NULL;
    size_t calls = 0;

    for (const struct compare_row *row = c->rows; row < c->rows + c->row_count; row++) {
        if (!is_shown(row, c, full) || !fits_a_table(row, c)
            || (row->section == COMPARE_CALLS && ++calls > BRIEF_CALLS && !full))
            continue;
        if (!above || above->section != row->section) {
            table_cell(table, "%s%s", compare_section_titles[row->section],
                       row->section == COMPARE_CALLS ? ", mean rank" : "");
            table_style(table, STYLE_BOLD);
            table_end_row(table);
        }
        add_row(table, row, c);
        above = row;
    }
    fputc('\n', out);
    table_print(table, out, 0);
}

/* Commands and the like, a line a run, so that they can be read against each other and copied. */
static void print_long_texts(FILE *out, const struct comparison *c, bool full)
{
    for (const struct compare_row *row = c->rows; row < c->rows + c->row_count; row++) {
        if (!is_shown(row, c, full) || fits_a_table(row, c))
            continue;
        text_heading(out, "%s", row->label);
        for (size_t i = 0; i < c->run_count; i++)
            text_line(out, "  #%zu  %s", i + 1, cell_text(row, c, i));
    }
}

void text_comparison(FILE *out, const struct comparison *comparison, bool full)
{
    print_runs(out, comparison);
    if (comparison->scaling)
        print_scaling(out, comparison);
    print_findings(out, comparison);
    print_long_texts(out, comparison, full);
    print_figures(out, comparison, full);
    if (!full)
        fputs("\nFigures that did not change are left out; --all shows them.\n", out);
}
