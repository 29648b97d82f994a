/* Finding the process that holds the launch line. */
#ifndef COLLECTOR_MONITOR_HOST_COMMAND_SEARCH_H
#define COLLECTOR_MONITOR_HOST_COMMAND_SEARCH_H

#include "launchers/launcher.h"

/* Its pid, or UNKNOWN if it is not on this host, or cannot be told from that of another launch. */
int64_t search_launcher(const struct launcher *launcher, int64_t rank_pid);

#endif
