/* A scenario as a YAML file that scenario_read() reads back to the same plan. */
#ifndef REPORT_EXPORTS_SCENARIO_H
#define REPORT_EXPORTS_SCENARIO_H

#include "analyzer/scenario/scenario.h"

#include <stdio.h>

/* A host name that a scenario cannot hold, such as one with brackets, is changed and numbered. */
void yaml_scenario(FILE *out, const struct scenario *scenario);

#endif
