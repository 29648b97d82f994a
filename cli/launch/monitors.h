/* Finding a launch's monitors on this host. They are no children of ours. */
#ifndef CLI_LAUNCH_MONITORS_H
#define CLI_LAUNCH_MONITORS_H

#include "cli/launch/launch.h"

bool launch_has_monitor(const struct launch *launch);

#endif
