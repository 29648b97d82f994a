#include "report/formats/grid.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

struct cell_head {
    uint16_t column : 12, style : 3, begins_row : 1;
};

struct grid_column *grid_column(struct grid *grid, const char *label)
{
    /* Cells mostly come in the columns' order. */
    for (size_t tried = 0; tried < grid->column_count; tried++) {
        if (grid->next_column >= grid->column_count)
            grid->next_column = 0;
        if (strcmp(grid->columns[grid->next_column++].label, label) == 0)
            return &grid->columns[grid->next_column - 1];
    }
    grid->columns = must_grow(grid->columns, grid->column_count, sizeof *grid->columns);
    grid->columns[grid->column_count] =
        (struct grid_column){ .label = must_format("%s", label), .width = text_width(label) };
    return &grid->columns[grid->column_count++];
}

void grid_add(struct grid *grid, const char *label, const struct value *value, const char *words)
{
    struct grid_column *column = grid_column(grid, label);
    struct cell_head head = { (size_t)(column - grid->columns) & 0xFFF, value->style & 7, grid->row_begins };
    size_t bytes = sizeof head + strlen(words) + 1, width = text_width(words);

    if (grid->used + bytes > grid->size) {
        grid->size = 2 * (grid->used + bytes);
        grid->cells = must_resize(grid->cells, grid->size, 1);
    }
    memcpy(mempcpy(grid->cells + grid->used, &head, sizeof head), words, bytes - sizeof head);
    grid->used += bytes;
    grid->row_begins = false;
    column->width = MAX(column->width, width);
    if (*words && strcmp(words, "-") != 0) {
        column->used = true;
        column->unit = value->unit;
    }
}

bool grid_read_row(struct grid *grid)
{
    size_t start = grid->read;

    for (size_t i = 0; i < grid->column_count; i++) {
        grid->columns[i].text = "";
        grid->columns[i].style = STYLE_PLAIN;
    }
    for (struct cell_head head; grid->read < grid->used;) {
        const char *text = grid->cells + grid->read + sizeof head;

        memcpy(&head, grid->cells + grid->read, sizeof head);
        if (head.begins_row && grid->read > start)
            break;
        grid->columns[head.column].text = text;
        grid->columns[head.column].style = head.style;
        grid->read += sizeof head + strlen(text) + 1;
    }
    return grid->read > start;
}

void grid_clear(struct grid *grid)
{
    for (size_t i = 0; i < grid->column_count; i++)
        free(grid->columns[i].label);
    free(grid->columns);
    free(grid->cells);
    *grid = (struct grid){ 0 };
}
