/* What only the summary's page has: the trend, and the way from a row to its jobs and their notes.
 * page/summary/summary.d.ts describes the data. */
#ifndef REPORT_SUMMARY_PAGE_H
#define REPORT_SUMMARY_PAGE_H

#include "report/summary/columns.h"

/* The rows that the page holds, and the jobs of each. */
struct page_rows {
    size_t count;
    struct rows *jobs; /* NULL if the rows are jobs themselves */
    size_t most_jobs;  /* shown per row */
};

struct page_rows page_rows_of(const struct summary *summary);
void page_rows_clear(struct page_rows *rows);

void put_page_tables(struct doc *doc, const struct row_view *view, const struct page_rows *rows);
/* Comes after every section. */
void put_page_charts(struct doc *doc, const struct row_view *view, const struct page_rows *rows);

#endif
