/* Naming a run's ranks. Lists read as in base/ranges.h, and the caller frees them. */
#ifndef ANALYZER_RANKLIST_H
#define ANALYZER_RANKLIST_H

#include "base/ranges.h"
#include "base/units.h"
#include "schema/run/run.h"

struct label as_process(const struct process *p); /* "rank 3", or without one "process 11495" */

/* `processes` are increasing indexes into run.processes, as in a node. */
char *ranklist_of_processes(const struct run *run, const size_t *processes, size_t count, size_t limit);
/* The ranks of the world that left no record. */
char *ranklist_of_missing(const struct run *run, size_t limit);

#endif
