/* Where ranks hand their blocks to their monitor: an abstract Unix socket, which leaves nothing behind.
 * Functions that return a descriptor give -1 and errno on failure, and all descriptors close on exec. */
#ifndef COLLECTOR_SHARED_MEETING_H
#define COLLECTOR_SHARED_MEETING_H

#include "collector/shared/common.h"

#define MONITOR_NAME "rankscope-monitor"
enum { MONITOR_LISTENER = 3 }; /* the descriptor on which a monitor is started */

/* `number` steps past a socket that another user or launch holds. */
int meeting_listen(uint64_t place, unsigned number);
int meeting_connect(uint64_t place, unsigned number, int limit_ms); /* EPERM if it is another user's */
int meeting_accept(int listener, int64_t *pid);                     /* likewise */

bool meeting_send(int connection, int fd);
int meeting_receive(int connection);

#endif
