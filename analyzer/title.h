/* What a run is called. */
#ifndef ANALYZER_TITLE_H
#define ANALYZER_TITLE_H

#include "schema/run/run.h"

/* The program's name, or if that is an interpreter its script's or module's. Either argument may be NULL; the
 * result is NULL if the program is. The caller frees it. */
char *title_of(const char *program, const char *command);
char *title_of_process(const struct run *run, size_t process); /* likewise */
/* Likewise, but a launch of several programs is "atmos + ocean". */
char *title_of_run(const struct run *run);

#endif
