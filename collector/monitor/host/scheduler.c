#include "collector/monitor/host/scheduler.h"

#include "collector/monitor/host/lsf.h"
#include "collector/monitor/host/pbs.h"
#include "collector/monitor/host/slurm.h"

#include <stdlib.h>

/* Slurm can set PBS_JOBID too, for scripts that were written for Torque. */
void scheduler_describe(struct run *run)
{
    slurm_read_deadline(run, false);
    if (getenv("SLURM_JOB_ID"))
        return;
    if (getenv("PBS_JOBID"))
        pbs_describe(run);
    else if (getenv("LSB_JOBID"))
        lsf_describe(run);
}

bool scheduler_knows_more(const struct run *run)
{
    return getenv("SLURM_JOB_ID") ? run->deadline_at == UNKNOWN : getenv("PBS_JOBID") != NULL;
}

bool scheduler_ask(struct run *run)
{
    if (!getenv("SLURM_JOB_ID"))
        return pbs_ask(run);
    slurm_read_deadline(run, true);
    return run->deadline_at != UNKNOWN;
}
