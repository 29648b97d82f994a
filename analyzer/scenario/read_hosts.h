/* The `hosts` of a scenario file. */
#ifndef ANALYZER_SCENARIO_READ_HOSTS_H
#define ANALYZER_SCENARIO_READ_HOSTS_H

#include "analyzer/scenario/fields.h"

/* Expands name ranges, numbers the slots, and checks that names and ranks are unique and that rank 0 exists.
 */
int read_hosts(const struct field *hosts, struct scenario *scenario);

#endif
