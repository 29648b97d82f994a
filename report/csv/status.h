#ifndef REPORT_CSV_STATUS_H
#define REPORT_CSV_STATUS_H

#include "analyzer/status/status.h"

#include <stdio.h>

/* A row a recorded rank. */
void csv_status(FILE *out, const struct run *run, const struct status *status);

#endif
