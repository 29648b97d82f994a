/* The rows of a comparison: their order, and whether their cells differ. */
#include "analyzer/compare/draft.h"
#include "base/memory.h"

#include <math.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

/* Smaller differences are noise. A time must also differ by NOISE_SHARE of the longest run. */
#define NOISE_RATIO 0.02
#define NOISE_SHARE 0.01

const char *const compare_section_keys[] = { "launch",  "settings", "placement", "balance",
                                             "account", "calls",    "memory" };
const char *const compare_section_titles[] = { "Launch",       "Settings",  "Placement", "Time and balance",
                                               "Time account", "MPI calls", "Memory" };

struct row_entry {
    enum compare_section section;
    const char *key;
    size_t row;
};

static int compare_entries(const void *left, const void *right)
{
    const struct row_entry *a = left, *b = right;

    return a->section != b->section ? (int)a->section - (int)b->section : strcmp(a->key, b->key);
}

struct compare_cell *rows_cell(struct row_place in, const char *key, const char *label,
                               enum compare_unit unit)
{
    struct comparison *c = &in.draft->result;
    struct row_entry wanted = { in.section, key, c->row_count },
                     **found = tfind(&wanted, &in.draft->row_index, compare_entries);

    if (found)
        return &c->rows[(*found)->row].cells[in.draft->added];

    struct compare_row row = { .section = in.section,
                               .key = must_format("%s", key),
                               .label = must_format("%s", label),
                               .unit = unit,
                               .cells = must_calloc(c->run_count, sizeof *row.cells) };
    struct row_entry *entry = must_calloc(1, sizeof *entry);

    for (size_t i = 0; i < c->run_count; i++)
        row.cells[i].value = row.cells[i].change = NAN;
    *entry = (struct row_entry){ in.section, row.key, c->row_count };
    tsearch(entry, &in.draft->row_index, compare_entries);
    c->rows = must_grow(c->rows, c->row_count, sizeof row);
    c->rows[c->row_count++] = row;
    return &row.cells[in.draft->added];
}

static double largest_value(const struct compare_row *row, size_t runs)
{
    double largest = NAN;

    for (size_t i = 0; i < runs; i++)
        largest = fmax(largest, row->cells[i].value);
    return largest;
}

/* An unknown figure is no change, but a variable that one run set and another did not is. */
static bool texts_differ(const struct compare_row *row, const struct comparison *c)
{
    const char *first = NULL;
    bool unset = false;

    for (size_t i = 0; i < c->run_count; i++) {
        const char *text = row->cells[i].text;

        if (first && text && strcmp(first, text) != 0)
            return true;
        first = first ? first : text;
        unset |= !text && row->section == COMPARE_SETTINGS && c->runs[i].source == SOURCE_COLLECTOR;
    }
    return first && unset;
}

static bool numbers_differ(const struct compare_row *row, size_t runs, double longest_s)
{
    double high = largest_value(row, runs), noise = 0;

    if (row->unit != COMPARE_COUNT)
        noise = row->unit == COMPARE_SHARE ? NOISE_SHARE : high * NOISE_RATIO;
    if (row->unit == COMPARE_SECONDS)
        noise = fmax(noise, longest_s * NOISE_SHARE);
    for (size_t i = 0; i < runs; i++)
        if (high - row->cells[i].value > noise)
            return true;
    return false;
}

static bool is_comparable(const struct compare_row *row, const struct comparison *c)
{
    size_t holders = 0;

    for (size_t i = 0; i < c->run_count; i++)
        holders += row->cells[i].text || !isnan(row->cells[i].value)
                   || (row->section == COMPARE_SETTINGS && c->runs[i].source == SOURCE_COLLECTOR);
    return holders >= 2;
}

static void judge_row(struct compare_row *row, const struct draft *draft, double longest_s)
{
    const struct comparison *c = &draft->result;
    struct compare_cell *cells = row->cells;

    for (size_t i = 0; i < c->run_count; i++) {
        if (row->section == COMPARE_CALLS && isnan(cells[i].value) && draft->runs[i].lists_calls)
            cells[i].value = 0;
        if (i > 0 && c->runs[0].timed && c->runs[i].timed && cells[0].value > 0)
            cells[i].change = cells[i].value / cells[0].value - 1;
    }
    row->comparable = is_comparable(row, c);
    row->differs =
        row->unit == COMPARE_TEXT ? texts_differ(row, c) : numbers_differ(row, c->run_count, longest_s);
}

/* Sorts indexes, as the fixed rows keep the order they were added in. */
static int compare_rows(const void *left, const void *right, void *comparison)
{
    const struct comparison *c = comparison;
    const struct compare_row *a = c->rows + *(const size_t *)left, *b = c->rows + *(const size_t *)right;

    if (a->section != b->section)
        return (int)a->section - (int)b->section;
    if (a->section == COMPARE_SETTINGS)
        return strcmp(a->key, b->key);
    if (a->section == COMPARE_CALLS && largest_value(a, c->run_count) != largest_value(b, c->run_count))
        return largest_value(a, c->run_count) > largest_value(b, c->run_count) ? -1 : 1;
    return (a > b) - (a < b);
}

void rows_finish(struct draft *draft)
{
    struct comparison *c = &draft->result;
    double longest_s = largest_value(comparison_row(c, "elapsed_s"), c->run_count);
    size_t *order = must_calloc(c->row_count, sizeof *order);
    struct compare_row *sorted = must_calloc(c->row_count, sizeof *sorted);

    for (size_t i = 0; i < c->row_count; i++) {
        judge_row(&c->rows[i], draft, longest_s);
        order[i] = i;
    }
    qsort_r(order, c->row_count, sizeof *order, compare_rows, c);
    for (size_t i = 0; i < c->row_count; i++)
        sorted[i] = c->rows[order[i]];
    free(c->rows);
    free(order);
    c->rows = sorted;
}

const struct compare_row *comparison_row(const struct comparison *comparison, const char *key)
{
    const struct compare_row *row = comparison->rows;

    while (row->section == COMPARE_SETTINGS || row->section == COMPARE_CALLS || strcmp(row->key, key) != 0)
        row++;
    return row;
}

void rows_free(struct draft *draft)
{
    struct comparison *c = &draft->result;

    for (size_t i = 0; i < c->row_count; i++) {
        for (size_t run = 0; run < c->run_count; run++)
            free(c->rows[i].cells[run].text);
        free(c->rows[i].cells);
        free(c->rows[i].key);
        free(c->rows[i].label);
    }
    free(c->rows);
    tdestroy(draft->row_index, free);
}
