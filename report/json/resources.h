/* Granted against used, as JSON; docs/resources.md lists the keys. */
#ifndef REPORT_JSON_RESOURCES_H
#define REPORT_JSON_RESOURCES_H

#include "analyzer/resources/resources.h"
#include "report/json.h"

/* Writes the "resources" member into the object that is open. */
void json_resources(struct json *json, const struct run *run, const struct resources *resources);
/* Writes those of its members that do not grow with the run. */
void json_resources_summary(struct json *json, const struct resources *resources);
/* Writes granted_cpus, granted_memory_bytes and their sources into a node's open object. */
void json_grant(struct json *json, const struct grant *grant);

#endif
