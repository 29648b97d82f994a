/* Granted against used: a row a node. */
#ifndef REPORT_CSV_RESOURCES_H
#define REPORT_CSV_RESOURCES_H

#include "analyzer/resources/resources.h"

#include <stdio.h>

void csv_resources(FILE *out, const struct run *run, const struct resources *resources);

#endif
