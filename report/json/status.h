/* The "status" member. */
#ifndef REPORT_JSON_STATUS_H
#define REPORT_JSON_STATUS_H

#include "analyzer/status/status.h"
#include "report/json.h"

/* `list_limit` shortens its lists of ranks; see ranklist.h. */
void json_status(struct json *json, const struct run *run, const struct status *status, size_t list_limit);

#endif
