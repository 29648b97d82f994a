/* What the monitor's threads share: the node's ranks, and the schedule of its writes.
 * A thread may take the node's lock while it holds a member's, but never the other way round. */
#ifndef COLLECTOR_MONITOR_NODE_H
#define COLLECTOR_MONITOR_NODE_H

#include "collector/monitor/member.h"
#include "collector/monitor/schedule.h"

void node_start(int64_t granted_nodes);

/* The newest member; `next` leads to the others. Members are never freed, so no lock is needed. */
struct member *node_members(void);

/* From the watchers. */
bool node_join(struct member *member);  /* false if the monitor is ending */
bool node_place(struct member *member); /* false if another process holds its rank */
void node_finalize(struct member *member);
void node_withdraw(struct member *member);
bool node_leave(struct member *member); /* returns whether it was the last */

/* Has the part written at once, and waits for that if `wait`. */
void node_write_now(bool wait);

void node_note_termination(void);
int64_t node_terminated_at(void); /* or UNKNOWN */

/* For the writer. It waits for the next step, and gives the schedule as it was then. */
enum step node_next_step(struct schedule *schedule);
void node_wrote(void);

/* The node says one line at most, through the next rank that asks for something. NULL takes it back. */
void node_set_note(const char *note);
void node_pass_note(struct member *member);

/* Tells the rank that is waiting for the end that all is done. */
void node_finish(void);

#endif
