/* What Slurm granted the job on this node, from the environment. */
#ifndef COLLECTOR_RECORDER_SLURM_H
#define COLLECTOR_RECORDER_SLURM_H

#include "schema/run/run.h"

/* Sets scheduler_cpus and scheduler_memory_bytes, where they can be told. */
void slurm_describe(struct node *node, const char *host);

#endif
