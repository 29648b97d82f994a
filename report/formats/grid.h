/* A table as people read it: words under labels. It is held until it ends, as only then are its widths known.
 */
#ifndef REPORT_FORMATS_GRID_H
#define REPORT_FORMATS_GRID_H

#include "report/value.h"

struct grid_column {
    char *label;
    enum unit unit;
    size_t width;     /* of its widest cell or its label, on a terminal */
    bool used;        /* some cell is neither empty nor unknown */
    const char *text; /* these two are the cell of the row that was read last */
    enum style style;
};

/* Starts zeroed. */
struct grid {
    struct grid_column *columns;
    size_t column_count, next_column;
    char *cells; /* one after another, each a `struct cell_head`, its text and a NUL */
    size_t used, size, read;
    bool row_begins;
};

struct grid_column *grid_column(struct grid *grid, const char *label); /* added if it is new */
void grid_add(struct grid *grid, const char *label, const struct value *value, const char *words);
bool grid_read_row(struct grid *grid); /* false after the last */
void grid_clear(struct grid *grid);

#endif
