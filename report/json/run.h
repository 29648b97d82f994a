/* The "run" and "nodes" members. */
#ifndef REPORT_JSON_RUN_H
#define REPORT_JSON_RUN_H

#include "analyzer/analysis.h"
#include "report/json.h"

void json_run(struct json *json, const struct run *run, const struct tree *tree);
void json_nodes(struct json *json, const struct analysis *analysis);

#endif
