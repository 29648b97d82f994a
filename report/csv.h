/* CSV that is safe to open in a spreadsheet. An unknown value is an empty field. */
#ifndef REPORT_CSV_H
#define REPORT_CSV_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

struct csv {
    FILE *out;
    bool in_row;
};

/* Writes `header`, such as "rank,host", as the first row. There is nothing to free. */
struct csv csv_begin(FILE *out, const char *header);

/* Text that a spreadsheet would run as a formula gets an apostrophe in front. */
void csv_text(struct csv *csv, const char *text);
void csv_int(struct csv *csv, int64_t value);
void csv_seconds(struct csv *csv, int64_t ns);
void csv_number(struct csv *csv, double value);
void csv_end_row(struct csv *csv);

#endif
