/* Whose job this is: the columns of schema/run/tables/job.h. */
#ifndef COLLECTOR_MONITOR_HOST_JOB_H
#define COLLECTOR_MONITOR_HOST_JOB_H

#include "schema/run/run.h"

/* From the user database and the scheduler's variables. Call it once the run's `launcher` is set. */
void job_describe(struct run *run);

#endif
