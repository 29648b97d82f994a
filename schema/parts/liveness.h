/* Whether a run's processes are still there. Nothing here signals them. */
#ifndef SCHEMA_PARTS_LIVENESS_H
#define SCHEMA_PARTS_LIVENESS_H

#include "schema/parts/join.h"

/* How far the clocks of a cluster may differ. Beyond this, Slurm's own authentication stops working. */
#define CLOCK_SKEW_NS (300 * NS_PER_S)

enum { PID_SPACE_BYTES = 96 };

/* Names the boot and the pid namespace of the caller; empty if /proc does not tell. */
void pid_space_here(char space[PID_SPACE_BYTES]);

/* When `pid` started, in clock ticks since boot; UNKNOWN if it is gone or a zombie. */
int64_t pid_start_ticks(int64_t pid);

bool pid_is_monitor(int64_t pid); /* a living one */

int64_t wall_clock_ns(void);

/* From now on, judging makes no file to learn a file system's clock, and allows for CLOCK_SKEW_NS instead. */
void liveness_never_probe(void);

/* As pieces_join(), and sets `state`, `closing`, `opened_at` and each process's `alive`. Those may rest on
 * how long a part has been silent. `over` never does: it is true only with proof that no more will be
 * recorded. */
struct run *pieces_judge(struct piece *pieces, size_t count, bool job_ended, bool *over);

#endif
