/* The parts of a report page's data. page/data.d.ts describes what they write. */
#ifndef REPORT_HTML_PARTS_H
#define REPORT_HTML_PARTS_H

#include "analyzer/topology/excerpt.h"
#include "report/json.h"

void html_summary(struct json *json, const struct analysis *analysis);
void html_processes(struct json *json, const struct analysis *analysis, const struct excerpt *excerpt);
void html_nodes(struct json *json, const struct analysis *analysis, const struct excerpt *excerpt);
void html_charts(struct json *json, const struct analysis *analysis, const struct excerpt *excerpt);

#endif
