#ifndef REPORT_JSON_PLACEMENT_H
#define REPORT_JSON_PLACEMENT_H

#include "analyzer/placement/binding.h"
#include "analyzer/placement/placement.h"
#include "report/json.h"

/* Each writes the key of its name. */
void json_placement(struct json *json, const struct run *run, const struct placement *placement);
void json_binding(struct json *json, const struct run *run, const struct binding *binding);

#endif
