/* The rank's process itself: whether it lives, its CPU time, and how it died. */
#ifndef COLLECTOR_MONITOR_PROBES_PROCESS_H
#define COLLECTOR_MONITOR_PROBES_PROCESS_H

#include "collector/monitor/member.h"

/* Call once, before any ticks are taken. */
void process_start_clock(bool uses_counter);

/* For a watcher, which must see a rank die before the launcher has killed the others. */
void process_wake_promptly(void);

/* Opens the member's directory in /proc and its pidfd, and reads its command line. */
void process_open(struct member *member);

/* Sets `seen`, unless the process is known to have died. */
void process_note_time(struct member *member);

bool process_is_gone(const struct member *member);
bool process_sample(struct member *member); /* false if it is gone */

/* Call as soon as it dies. Sets `seen` for the last time, and the exit status or signal if the kernel tells.
 */
void process_read_fate(struct member *member);

#endif
