/* Where a command prints: standard output, or the file that -o names, which appears whole or not at all. */
#ifndef CLI_OUTPUT_H
#define CLI_OUTPUT_H

#include "cli/command.h"

#include <stdio.h>

/* Call once, and do not close the result. Refuses to replace a run or one of the command's inputs.
 * Reports a failure and returns NULL. */
FILE *output_open(const struct invocation *call);

/* For main(): keeps the file unless `status` is EXIT_BAD, and reports a write that failed. Returns the
 * status to exit with. */
int output_finish(int status);

#endif
