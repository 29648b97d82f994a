#!/bin/sh
# Leaves in $1/RANK this rank's host and CPUs, and the value of the variable that $2 names, if any.
rank=${OMPI_COMM_WORLD_RANK:-${FLUX_TASK_RANK:-${PMI_RANK:-$SLURM_PROCID}}}
cpus=$(sed -n 's/^Cpus_allowed_list:\t//p' /proc/self/status)
echo "$(uname -n):$cpus${2:+=$(printenv "$2")}" >"$1/$rank"
