/* Self-contained HTML pages: the sources under page/ with a result embedded as data. A failed write leaves
 * its mark on the stream, so check that when closing it. */
#ifndef REPORT_HTML_H
#define REPORT_HTML_H

#include <stdio.h>

struct analysis;
struct comparison;
struct plan;

void html_report(FILE *out, const struct analysis *analysis);
void html_plan(FILE *out, const struct plan *plan);
void html_comparison(FILE *out, const struct comparison *comparison);

#endif
