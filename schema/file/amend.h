/* What becomes known only after a run is published. */
#ifndef SCHEMA_FILE_AMEND_H
#define SCHEMA_FILE_AMEND_H

#include "schema/run/run.h"

/* Stores launcher_status and launcher_signal in the run or part at `path`, if that holds the same launch.
 * Returns whether it did. On failure the file is as it was. */
bool file_amend_launcher(const char *path, const struct run *run);

#endif
