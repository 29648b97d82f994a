#ifndef REPORT_CSV_BALANCE_H
#define REPORT_CSV_BALANCE_H

#include "analyzer/analysis.h"

#include <stdio.h>

#define CSV_BALANCE_TABLES "ranks|nodes|calls|timeline|counters"

/* `table` is one of those. */
void csv_balance(FILE *out, const struct analysis *analysis, const char *table);

#endif
