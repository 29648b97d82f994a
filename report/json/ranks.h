/* The "ranks" member. */
#ifndef REPORT_JSON_RANKS_H
#define REPORT_JSON_RANKS_H

#include "analyzer/analysis.h"
#include "report/json.h"

/* Without `detail`, a rank has no "calls", "sent_bytes" or "threads". */
void json_ranks(struct json *json, const struct analysis *analysis, bool detail);

#endif
