/* The whole report as JSON; docs/scripting.md lists the keys. */
#ifndef REPORT_JSON_REPORT_H
#define REPORT_JSON_REPORT_H

#include "analyzer/analysis.h"
#include "report/json.h"

/* Writes the members into the object that is open. */
void json_report(struct json *json, const struct analysis *analysis);

#endif
