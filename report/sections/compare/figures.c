/* The figures of the runs side by side: those that changed, those that did not, and those that only one
 * holds. */
#include "base/memory.h"
#include "report/sections/compare/parts.h"

#include <string.h>

#define USUAL_CALLS 6
#define WIDEST_CELL 12 /* longer texts get a line each, so that the runs stay side by side on a phone */
#define LEAST_CHANGE 0.005

static struct value cell_value(const struct comparison *c, const struct compare_row *row, size_t run)
{
    const struct compare_cell *cell = &row->cells[run];
    bool unset = !cell->text && row->section == COMPARE_SETTINGS && c->runs[run].source == SOURCE_COLLECTOR;

    switch (row->unit) {
    case COMPARE_TEXT:
        return shown_as(value_code(cell->text), unset ? "(unset)" : NULL);
    case COMPARE_COUNT:
        return count_value(cell->value);
    case COMPARE_SECONDS:
        return elapsed(cell->value);
    case COMPARE_BYTES:
        return value_byte_sum(cell->value);
    default: /* efficiencies are ratios everywhere, and other shares are percentages */
        return row->section == COMPARE_BALANCE ? value_ratio(cell->value) : value_percent(cell->value);
    }
}

/* Against the first run; empty where that would be noise or make no sense. */
static struct label change_words(const struct compare_row *row, size_t run)
{
    double change = row->cells[run].change;

    if (!row->differs || !(fabs(change) >= LEAST_CHANGE)
        || (row->unit != COMPARE_SECONDS && row->unit != COMPARE_BYTES))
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

static bool is_row(const struct compare_row *row, const char *placement_key)
{
    return row->section == COMPARE_PLACEMENT && strcmp(row->key, placement_key) == 0;
}

/* Such as the wait for a GPU, in jobs that have none. */
static bool is_no_time_anywhere(const struct comparison *c, const struct compare_row *row)
{
    for (size_t i = 0; i < c->run_count; i++)
        if (row->cells[i].value > 0)
            return false;
    return row->section == COMPARE_ACCOUNT;
}

enum row_kind { ROW_CHANGED, ROW_SAME, ROW_ALONE /* only one run holds it */, ROW_HIDDEN };

/* People get idle cores, as in the findings, in place of idle hardware threads. */
static enum row_kind kind_of(const struct comparison *c, const struct compare_row *row)
{
    if (!is_known(c, row) || is_row(row, "idle_cpus") || is_no_time_anywhere(c, row))
        return ROW_HIDDEN;
    if (!row->comparable)
        return ROW_ALONE;
    return row->differs || row->section == COMPARE_BALANCE ? ROW_CHANGED : ROW_SAME;
}

static size_t count_rows(const struct comparison *c, enum row_kind kind)
{
    size_t count = 0;

    for (size_t i = 0; i < c->row_count; i++)
        count += kind_of(c, &c->rows[i]) == kind;
    return count;
}

static bool fits_a_table(const struct comparison *c, const struct compare_row *row)
{
    for (size_t i = 0; i < c->run_count; i++)
        if (row->cells[i].text && text_width(row->cells[i].text) > WIDEST_CELL)
            return false;
    return true;
}

static bool is_in_all_alike(const struct comparison *c, const struct compare_row *row)
{
    for (size_t i = 0; i < c->run_count; i++)
        if (!row->cells[i].text)
            return false;
    return !row->differs;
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

static void put_rows(struct doc *doc, const struct comparison *c, enum row_kind kind)
{
    size_t calls = 0, most_calls = doc_rows(doc, c->row_count, 0, USUAL_CALLS);
    const struct compare_row *above = NULL, *end = c->rows + c->row_count;

    doc_table(doc, "figures", FOR_PEOPLE);
    for (const struct compare_row *row = c->rows; row < end; row++) {
        if (kind_of(c, row) != kind || !fits_a_table(c, row)
            || (row->section == COMPARE_CALLS && ++calls > most_calls))
            continue;
        put_row(doc, c, row, !above || above->section != row->section);
        above = row;
    }
    doc_close(doc);
    doc_left_out(doc, calls > most_calls ? calls - most_calls : 0, "MPI call");
    for (const struct compare_row *row = c->rows; row < end; row++)
        if (kind_of(c, row) == kind && !fits_a_table(c, row) && is_in_all_alike(c, row))
            doc_put(doc, NULL, row->label, cell_value(c, row, 0));
    for (const struct compare_row *row = c->rows; row < end; row++) {
        if (kind_of(c, row) != kind || fits_a_table(c, row) || is_in_all_alike(c, row))
            continue;
        doc_heading(doc, row->label);
        for (size_t i = 0; i < c->run_count; i++) {
            struct value text = cell_value(c, row, i);

            doc_put(doc, NULL, number_of(i).text, text.text || text.shown ? text : value_text("unknown"));
        }
    }
}

void put_changes(struct doc *doc, const struct comparison *c)
{
    const size_t same = count_rows(c, ROW_SAME), alone = count_rows(c, ROW_ALONE);

    doc_section(doc, "changes", "What changed");
    put_rows(doc, c, ROW_CHANGED);
    if (!count_rows(c, ROW_CHANGED))
        doc_say(doc, "Nothing that two of the runs hold.");
    if (doc_is(doc, IN_TEXT) && doc->detail != DETAIL_ALL) {
        doc_heading(doc, NULL);
        doc_add(doc, "--all also shows %s with little or no change", as_count(same, "figure").text);
        doc_add(doc, "%s.", alone ? as_label(", and %zu that only one run holds", alone).text : "");
        return;
    }
    if (same) {
        doc_section(doc, "rest", "Little or no change");
        doc_add(doc, "the same, within 2%%, or a time that differs by under 1%% of the longest run");
        put_rows(doc, c, ROW_SAME);
    }
    if (alone) {
        doc_section(doc, "unknown", "Cannot be compared");
        doc_add(doc, "only one run holds these figures");
        put_rows(doc, c, ROW_ALONE);
    }
}

void put_figure_list(struct doc *doc, const struct comparison *c, bool of_account)
{
    static const char *const units[] = { "text", "count", "seconds", "bytes", "share" };

    doc_table(doc, of_account ? "account" : "figures", IN_JSON);
    for (const struct compare_row *row = c->rows; row < c->rows + c->row_count; row++) {
        if ((row->section == COMPARE_ACCOUNT) != of_account || is_row(row, "idle_cores")) /* `runs` has it */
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
