#ifndef CLI_LAUNCH_IDENTIFY_H
#define CLI_LAUNCH_IDENTIFY_H

#include "cli/launch/launch.h"

/* Fills `launcher`, `launcher_at`, `program` and `is_a_rank` from the command. */
void identify_launch(struct launch *launch);

#endif
