/* The frame of a command that shows sections. */
#ifndef CLI_SHOW_H
#define CLI_SHOW_H

#include "cli/command.h"
#include "report/report.h"
#include "schema/store.h"

#include <stdio.h>

#define RUN_HELP                                                                                         \
    "RUN is a run's file, or the parts of a job that is running or died. Without it, the newest run in " \
    "this directory is read."

/* Returns the exit status. */
typedef int show_function(FILE *out, struct analysis *analysis, const struct invocation *call);

/* What a command reads of a run, and which analyses it needs. */
struct needs {
    unsigned flags; /* RUN_ */
    struct analysis *(*analyse)(const struct run *run);
};
#define NEEDS_TIMES ((struct needs){ RUN_FOR_REPORT, analysis_of_times })

int show_run_with(const struct invocation *call, struct needs needs, show_function *show);
int show_run(const struct invocation *call, show_function *show); /* with NEEDS_TIMES */

enum detail detail_asked(const struct invocation *call); /* by --all */
/* A document in the format and detail that were asked for. */
struct doc *show_document(FILE *out, const struct invocation *call);

#endif
