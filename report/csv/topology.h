#ifndef REPORT_CSV_TOPOLOGY_H
#define REPORT_CSV_TOPOLOGY_H

#include "schema/run/run.h"

#include <stdio.h>

/* A row a thread, and one for each process that has none recorded. */
void csv_topology(FILE *out, const struct run *run);

#endif
