/* The data that a report page's charts, tree and rank panel draw. page/data.d.ts describes it. */
#ifndef REPORT_CHARTS_CHARTS_H
#define REPORT_CHARTS_CHARTS_H

#include "analyzer/topology/excerpt.h"
#include "report/formats/json_writer.h"

struct excerpt *charts_excerpt(const struct analysis *analysis); /* what a page has room for */
void charts_of_run(struct json *json, const struct analysis *analysis, const struct excerpt *excerpt);

/* Its parts. */
void charts_of_processes(struct json *json, const struct analysis *analysis, const struct excerpt *excerpt);
void charts_of_nodes(struct json *json, const struct analysis *analysis, const struct excerpt *excerpt);

#endif
