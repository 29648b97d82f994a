/* The frame of a command that shows sections. */
#ifndef CLI_SHOW_H
#define CLI_SHOW_H

#include "cli/command.h"
#include "report/report.h"

#include <stdio.h>

#define RUN_HELP                                                                                         \
    "RUN is a run's file, or the parts of a job that is running or died. Without it, the newest run in " \
    "this directory is read."

/* Is given analysis_of_times(), and returns the exit status. */
typedef int show_function(FILE *out, struct analysis *analysis, const struct invocation *call);

int show_run(const struct invocation *call, show_function *show);

enum detail detail_asked(const struct invocation *call); /* by --all */
/* A document in the format and detail that were asked for. */
struct doc *show_document(FILE *out, const struct invocation *call);

#endif
