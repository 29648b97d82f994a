#ifndef REPORT_CSV_PLACEMENT_H
#define REPORT_CSV_PLACEMENT_H

#include "analyzer/placement/binding.h"
#include "analyzer/placement/placement.h"

#include <stdio.h>

/* A row a rank. */
void csv_placement(FILE *out, const struct run *run, const struct placement *placement,
                   const struct binding *binding);

#endif
