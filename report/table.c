#include "report/table.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

#define GAP 2

struct column {
    size_t width;
    bool left, hidden;
};

struct table {
    struct column *columns;
    size_t column_count, cell_count;
    bool titled;
    char *cells; /* one after another, each a byte of style, its text and a NUL */
    size_t used, size, last_cell;
};

void table_text(struct table *table, const char *text)
{
    if (!text)
        text = "-";

    struct column *column = &table->columns[table->cell_count % table->column_count];
    size_t bytes = strlen(text) + 2, width = text_width(text);

    if (table->used + bytes > table->size) {
        table->size = 2 * (table->used + bytes);
        table->cells = must_resize(table->cells, table->size, 1);
    }
    table->last_cell = table->used;
    table->cells[table->used] = STYLE_PLAIN;
    memcpy(table->cells + table->used + 1, text, bytes - 1);
    table->used += bytes;
    if (width > column->width)
        column->width = width;
    if (table->cell_count++ >= table->column_count && *text && strcmp(text, "-") != 0)
        column->hidden = false;
}

void table_cell(struct table *table, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    char *text = must_vformat(format, args);
    va_end(args);
    table_text(table, text);
    free(text);
}

void table_style(struct table *table, enum style style)
{
    table->cells[table->last_cell] = (char)style;
}

void table_end_row(struct table *table)
{
    while (table->cell_count % table->column_count)
        table_text(table, "");
}

struct table *table_new(const char *titles)
{
    struct table *table = must_calloc(1, sizeof *table);

    table->column_count = 1;
    for (const char *c = titles; *c; c++)
        table->column_count += *c == '|';
    table->columns = must_calloc(table->column_count, sizeof *table->columns);
    for (size_t i = 0; i < table->column_count; i++) {
        table->columns[i].hidden = *titles == '?';
        titles += table->columns[i].hidden;
        table->columns[i].left = *titles == '<';
        titles += table->columns[i].left;

        int length = (int)strcspn(titles, "|");
        table_cell(table, "%.*s", length, titles);
        table_style(table, STYLE_DIM);
        table->titled |= length > 0;
        titles += length + 1;
    }
    return table;
}

/* Spaces are owed until text follows, so that no line ends in them. Returns the next row. */
static const char *print_row(const struct table *table, const char *cell, FILE *out, size_t owed, bool colour)
{
    for (size_t i = 0; i < table->column_count; i++, cell += strlen(cell + 1) + 2) {
        const struct column *column = &table->columns[i];

        if (column->hidden)
            continue;
        size_t padding = column->width - text_width(cell + 1);

        owed += column->left ? 0 : padding;
        for (; cell[1] && owed; owed--)
            fputc_unlocked(' ', out);
        text_write(out, cell + 1, colour && cell[1] ? (enum style)cell[0] : STYLE_PLAIN);
        owed += GAP + (column->left ? padding : 0);
    }
    fputc('\n', out);
    return cell;
}

void table_print(struct table *table, FILE *out, int indent)
{
    bool colour = text_has_colour(out);

    table_end_row(table);
    const char *row = table->cells + (table->titled ? 0 : 2 * table->column_count);

    while (row < table->cells + table->used)
        row = print_row(table, row, out, (size_t)indent, colour);
    free(table->cells);
    free(table->columns);
    free(table);
}
