/* A long table in little JSON, for page/packed.js to read:
 *
 *     {"names": [...], "steps": [...], "cells": [...]}
 *
 * Cells run row by row. A number is counted in its column's steps, and what is written is the change d from
 * the last known number above it, as 2d or -2d - 1. Text is written as it is, or as 0 if the row above has
 * the same. Unknown is null. A table without rows is an empty object. */
#ifndef REPORT_CHARTS_PACKED_H
#define REPORT_CHARTS_PACKED_H

#include "report/formats/json_writer.h"

#include <stddef.h>

struct analysis;

enum { PACKED_MAX_COLUMNS = 32 };

struct packed_cell {
    const char *name;
    double step;   /* what a count of 1 stands for on the page; 0 in a column of text */
    int64_t count; /* or UNKNOWN */
    const char *text;
};

struct packed {
    struct json *json;
    bool has_rows;
    struct packed_cell above[PACKED_MAX_COLUMNS];
};

struct packed packed_begin(struct json *json, const char *key);
void packed_cells(struct packed *table, const struct packed_cell *cells, size_t count);
void packed_end(struct packed *table);

/* A whole table, with the rows that `add` gives for each index below `count` that is `wanted`. */
typedef void packed_rows(struct packed *table, const struct analysis *analysis, size_t index);
void packed_table(struct json *json, const char *key, packed_rows *add, const struct analysis *analysis,
                  const bool *wanted, size_t count);

/* Every row has the same columns. Its text must outlive the next row. */
#define PACKED_ROW(table, ...)                                                    \
    do {                                                                          \
        const struct packed_cell cells[] = { __VA_ARGS__ };                       \
        _Static_assert(sizeof cells <= sizeof(table)->above, "too many columns"); \
        packed_cells(table, cells, sizeof cells / sizeof *cells);                 \
    } while (0)

/* These take UNKNOWN, NAN and NULL. */
struct packed_cell packed_int(const char *name, int64_t value);
struct packed_cell packed_index(const char *name, size_t value);
struct packed_cell packed_seconds(const char *name, int64_t ns);  /* rounded down to the microsecond */
struct packed_cell packed_number(const char *name, double value); /* not negative; to four places */
struct packed_cell packed_text(const char *name, const char *text);
struct packed_cell packed_kibibytes(const char *name, int64_t bytes); /* rounded down to the KiB */

#endif
