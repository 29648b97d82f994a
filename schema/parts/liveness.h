/* Whether a run's processes are still there. Nothing here signals them. */
#ifndef SCHEMA_PARTS_LIVENESS_H
#define SCHEMA_PARTS_LIVENESS_H

#include "schema/run/run.h"

enum { PID_SPACE_BYTES = 96 };

/* Names the boot and the pid namespace of the caller; empty if /proc does not tell. */
void pid_space_here(char space[PID_SPACE_BYTES]);

/* When `pid` started, in clock ticks since boot; UNKNOWN if it is gone or a zombie. */
int64_t pid_start_ticks(int64_t pid);

int64_t wall_clock_ns(void);

/* Sets `state`, `opened_at` and each process's `alive`. Returns true if no more will be recorded. */
bool run_judge_state(struct run *run, bool job_ended);

#endif
