/* A member as rows of a run. It makes no system call, and gives valid rows whatever the block holds. */
#ifndef COLLECTOR_MONITOR_ROWS_DESCRIBE_H
#define COLLECTOR_MONITOR_ROWS_DESCRIBE_H

#include "collector/monitor/member.h"

/* Appends a process to `run`, which has room for it, for CALL_COUNT call names, and has its events.
 * The caller holds the member's lock. False when memory runs out. */
bool describe_member(struct run *run, const struct member *member);

/* Its parts. Each needs the process's times to be set. */
bool describe_calls(struct run *run, struct process *p, const struct member *member);
void describe_open_call(struct process *p, const struct member *member);
bool describe_waits(struct run *run, struct process *p, const struct member *member);
bool describe_sites(struct run *run, struct process *p, const struct member *member);
bool describe_threads(struct run *run, struct process *p, const struct member *member);
void describe_account(struct process *p, const struct member *member); /* and its threads */

/* From `then` to the end of the window so far. */
uint64_t ticks_since(const struct member *member, uint64_t then);

/* Whether a sample is too old to stand for the member's whole window. */
bool is_stale(const struct member *member, int64_t sampled_ns);

#endif
