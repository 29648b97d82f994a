/* The figures of a row, in groups. Scripts get them all in one table, and people a few in each of several. */
#ifndef REPORT_SUMMARY_COLUMNS_H
#define REPORT_SUMMARY_COLUMNS_H

#include "analyzer/summary/summary.h"
#include "report/doc.h"
#include "report/summary/words.h"

enum column_group {
    COLUMNS_ABOUT = 1, /* the number of jobs, or what one job is */
    COLUMNS_CORES = 2,
    COLUMNS_CAUSES = 4,
    COLUMNS_GPUS = 8,
    COLUMNS_FINDING = 16,
    COLUMNS_RUN = 32,
    COLUMNS_REQUESTS = 64,
    ALL_COLUMNS = 127,
};

/* How the rows of one summary are put. */
struct row_view {
    const struct summary *summary;
    enum grouping by;
    struct time_unit unit;
};

const char *key_words(const struct row *row); /* its key, as people read it */
void put_hours(struct doc *doc, const char *key, const char *label, double hours, struct time_unit unit);

void put_figures_of(struct doc *doc, const struct row_view *view, const struct row *row, unsigned groups);
/* Starts a row of a table with its key. */
void put_row(struct doc *doc, const struct row_view *view, const struct row *row, unsigned groups);

#endif
