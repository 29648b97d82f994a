#ifndef CLI_LAUNCH_OUTCOME_H
#define CLI_LAUNCH_OUTCOME_H

#include "cli/launch/launch.h"

/* Prints on stderr the verdict on a launch that has ended with this wait status, or why it left no run. */
void outcome_print(const struct launch *launch, int ending);

#endif
