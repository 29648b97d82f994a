#ifndef REPORT_JSON_COMPARE_H
#define REPORT_JSON_COMPARE_H

#include "analyzer/compare/compare.h"
#include "report/json.h"

/* Writes the keys "runs", "caveats", "figures", "findings" and "scaling" into the open object. */
void json_comparison(struct json *json, const struct comparison *comparison);

#endif
