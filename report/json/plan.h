/* A plan as JSON; docs/allocation-model.md lists the keys. Both write members into the object that is open.
 */
#ifndef REPORT_JSON_PLAN_H
#define REPORT_JSON_PLAN_H

#include "analyzer/model/plan.h"
#include "report/json.h"

/* The outcome, with the task and a row a host. */
void json_plan(struct json *json, const struct plan *plan);
/* The outcome and the task alone. */
void json_plan_outcome(struct json *json, const struct plan *plan);

#endif
