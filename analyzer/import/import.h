/* Makes a run from text that other tools wrote: a software-topology table, or a job's output that says
 * which rank ran on which host. What the text does not say stays unknown. */
#ifndef ANALYZER_IMPORT_IMPORT_H
#define ANALYZER_IMPORT_IMPORT_H

#include "base/error.h"
#include "schema/run/run.h"

#include <stdio.h>

#define IMPORT_MAX_BYTES (INT64_C(1) << 30)

/* Reads `in` to its end; `name` is for messages. `notice` hears of doubts that do not stop the import.
 * Free the result with run_free(). On failure: NULL. */
struct run *import_read(FILE *in, const char *name, void (*notice)(const char *text), struct error *err);

#endif
