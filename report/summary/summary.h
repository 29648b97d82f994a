/* The summary of many runs, in any format. Its CSV is the table "rows". */
#ifndef REPORT_SUMMARY_SUMMARY_H
#define REPORT_SUMMARY_SUMMARY_H

#include "analyzer/summary/summary.h"
#include "report/doc.h"

/* `notes` adds a note for each row to text, JSON and CSV. The page always has them. */
void put_summary(struct doc *doc, const struct summary *summary, bool notes);

#endif
