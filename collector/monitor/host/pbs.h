/* What PBS Professional, OpenPBS or Torque granted the job on this node. */
#ifndef COLLECTOR_MONITOR_HOST_PBS_H
#define COLLECTOR_MONITOR_HOST_PBS_H

#include "schema/run/run.h"

void pbs_describe(struct run *run); /* from variables and the node file, which tell little */
bool pbs_ask(struct run *run);      /* from qstat; returns whether it answered */

#endif
