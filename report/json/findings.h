#ifndef REPORT_JSON_FINDINGS_H
#define REPORT_JSON_FINDINGS_H

#include "analyzer/findings/findings.h"
#include "report/json.h"

void json_findings(struct json *json, const struct findings *findings); /* the key "findings" */

#endif
