/* What LSF granted the job on this node. */
#ifndef COLLECTOR_MONITOR_HOST_LSF_H
#define COLLECTOR_MONITOR_HOST_LSF_H

#include "schema/run/run.h"

/* Sets scheduler_cpus. The unit of LSF's memory, and whether it is per task, are the site's choice, so that
 * is left to the cgroup. */
void lsf_describe(struct run *run);

#endif
