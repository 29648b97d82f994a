/* Notices when a file system has stopped answering the writer, and tells the ranks not to wait for it. */
#ifndef COLLECTOR_MONITOR_OUTPUT_GUARD_H
#define COLLECTOR_MONITOR_OUTPUT_GUARD_H

/* The writer calls all three. Without the first, the others do nothing. */
void guard_start(void);
void guard_enter(void);
void guard_leave(void);

#endif
