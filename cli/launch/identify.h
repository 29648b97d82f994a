#ifndef CLI_LAUNCH_IDENTIFY_H
#define CLI_LAUNCH_IDENTIFY_H

#include "cli/launch/launch.h"

/* Fills `launcher`, `launcher_at`, `program` and `is_a_rank` from the words. */
void identify_launch(struct launch *launch);

/* The real path of the file that exec would run for `word`, or NULL. The caller frees it. */
char *identify_executable(const char *word);

#endif
