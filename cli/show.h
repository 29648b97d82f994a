/* The frame of a command that prints something about one run's times. */
#ifndef CLI_SHOW_H
#define CLI_SHOW_H

#include "analyzer/analysis.h"
#include "cli/command.h"

#include <stdio.h>

#define RUN_HELP                                                                                         \
    "RUN is a run's file, or the parts of a job that is running or died. Without it, the newest run in " \
    "this directory is read."

/* Is given analysis_of_times(), and returns the exit status. */
typedef int show_function(FILE *out, const struct analysis *analysis, const struct invocation *call);

int show_run(const struct invocation *call, show_function *show);

#endif
