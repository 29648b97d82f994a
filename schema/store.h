/* Opening and saving runs by name. A run is a file, or the parts that its nodes left beside that name. */
#ifndef SCHEMA_STORE_H
#define SCHEMA_STORE_H

#include "base/error.h"
#include "schema/run/run.h"

#include <limits.h>

enum {
    RUN_WITH_XML = 1,  /* also load each topology's XML */
    RUN_READ_ONLY = 2, /* never merge parts into the file */
    RUN_JOB_ENDED = 4, /* the caller saw the launcher exit, so no rank is alive */

    /* These spare memory and time on a large run. With the first, some arrays are NULL; see process_calls().
     */
    RUN_LEAVE_BULK = 8,
    RUN_FOR_STATUS = 16, /* it lacks whatever analysis_of_status() does not need */
    /* With RUN_LEAVE_BULK: what is left is not checked until it is read, and damage then ends the program. */
    RUN_CHECK_LATE = 32,
    RUN_FOR_REPORT = RUN_LEAVE_BULK | RUN_CHECK_LATE,
};

/* All members are optional. */
struct open_options {
    unsigned flags;
    void (*notice)(const char *text); /* a file was moved, merged or skipped */
};

/* Opens the newest launch under `path`: a run, a part, RUN.parts, or a pattern that the shell left
 * unexpanded because only parts exist. The parts of a job that is over are merged into the file if the
 * directory allows. `options` may be NULL. Free the result with run_free(). On failure: NULL. */
struct run *run_open(const char *path, const struct open_options *options, struct error *err);

/* Joins parts, directories of parts and runs into one. Refuses those of different launches. Of a
 * large result, only run_save() can reach what the processes own. */
struct run *run_join(char *const *paths, size_t count, struct error *err);

/* Writes a temporary file and renames it. What was at `path` moves to a numbered name. */
int run_save(const struct run *run, const char *path, const struct open_options *options, struct error *err);

/* run.db and 2 give run.2.db. Returns `numbered`. */
char *run_numbered_name(const char *path, int number, char numbered[PATH_MAX]);

/* The run in `directory` that was written last, whether a file or parts. The caller frees the path. */
char *run_newest(const char *directory, struct error *err);

#endif
