/* Starting the monitor so that the program cannot tell: no SIGCHLD, no child to wait for, no copied memory.
 */
#ifndef COLLECTOR_RANK_SPAWN_H
#define COLLECTOR_RANK_SPAWN_H

#include "base/error.h"

/* The monitor gets `listener`, and of the rank's other descriptors none that it keeps. */
int spawn_monitor(int listener, struct error *err);

const char *spawn_monitor_path(void);

#endif
