/* Opening runs for a command. Notices and progress go to stderr. */
#ifndef CLI_INPUT_H
#define CLI_INPUT_H

#include "cli/command.h"
#include "schema/store.h"

/* For run_open(), run_join() and run_save(). `flags` are theirs. */
struct open_options input_options(unsigned flags);

/* These report a failure and return NULL. Free the result with run_free(). */
struct run *input_open(const char *path, unsigned flags);
/* The first operand, or else the newest run in the working directory. */
struct run *input_run(const struct invocation *call, unsigned flags);

#endif
