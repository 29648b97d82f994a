/* Lists of ranks as text: "0-3,8". Past `limit` characters the rest is counted: "0,2,4 and 61 more".
 * The caller frees each result. */
#ifndef ANALYZER_RANKLIST_H
#define ANALYZER_RANKLIST_H

#include "schema/run.h"

#define RANKLIST_SHORT 32 /* for a sentence or a cell */
#define RANKLIST_WHOLE SIZE_MAX

/* `ranks` increase; UNKNOWN ones are left out. */
char *ranklist_format(const int64_t *ranks, size_t count, size_t limit);
/* `processes` are increasing indexes into run.processes, as in a node. */
char *ranklist_of_processes(const struct run *run, const size_t *processes, size_t count, size_t limit);
/* The ranks of the world that left no record. */
char *ranklist_of_missing(const struct run *run, size_t limit);

#endif
