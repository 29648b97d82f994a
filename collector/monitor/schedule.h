/* When a node writes its part, and when its monitor ends: a state machine that makes no system call. */
#ifndef COLLECTOR_MONITOR_SCHEDULE_H
#define COLLECTOR_MONITOR_SCHEDULE_H

#include "base/numbers.h"
#include "collector/shared/common.h"

/* Start it zeroed, with `started_ns` set. Times are on one clock, and are never 0. */
struct schedule {
    int64_t started_ns;
    int64_t granted_nodes; /* by the scheduler; 0 if unknown */

    int64_t ranks, present, working;     /* that joined and stayed; of those, not gone; and not finalized */
    int64_t first_rank, world_size;      /* as the first rank back from MPI_Init has them */
    int64_t placed_ns, all_finalized_ns; /* 0 until then */
    int64_t written_ns;                  /* when the last write began */
    bool urgent;                         /* the job is failing, and the monitor may be killed with it */
    bool was_urgent;                     /* the last write */
};

void schedule_join(struct schedule *schedule);
void schedule_place(struct schedule *schedule, int64_t rank, int64_t world_size, int64_t now_ns);
void schedule_finalize(struct schedule *schedule, int64_t now_ns);
void schedule_leave(struct schedule *schedule, bool finalized);
void schedule_withdraw(struct schedule *schedule);

enum step {
    STEP_WAIT,
    STEP_WRITE,
    STEP_FINISH,  /* write the last part, merge if the run is whole, and end */
    STEP_DISCARD, /* no rank stayed: remove the part, and end */
};

/* What to do now. It takes STEP_WRITE as begun, and with STEP_WAIT gives the time to ask again. */
enum step schedule_next(struct schedule *schedule, int64_t now_ns, int64_t *until_ns);

int64_t schedule_nodes(const struct schedule *schedule); /* an estimate */

/* File systems lock a directory for each new file, so a large launch spreads over many. See parts.h. */
int64_t schedule_group(const struct schedule *schedule);

/* The longest that the next write can take to come, after the one that began last. */
int64_t schedule_interval_ns(const struct schedule *schedule);

#endif
