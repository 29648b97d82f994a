#ifndef REPORT_CSV_PROCESS_H
#define REPORT_CSV_PROCESS_H

#include "report/csv.h"
#include "schema/run/run.h"

/* The first three fields of a row about a process. */
#define CSV_PROCESS "rank,host,pid"
void csv_process(struct csv *csv, const struct run *run, const struct process *p);

#endif
