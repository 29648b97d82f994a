#!/usr/bin/env bash
# Slurm's own time limit, with and without cgroup tracking, which kills the monitor with the job.
# shellcheck source=tests/support/launch.sh
source "$(dirname "$0")/../support/launch.sh"
[[ ${SLOW_TESTS:-} ]] || skip "Slurm takes 90 s to enforce its shortest time limit; set SLOW_TESTS=1"
need_command mpirun.openmpi mpirun.mpich
need_slurm
unset OMPI_MCA_oob_tcp_if_include
openmpi=$(program openmpi ending) mpich=$(program mpich ending)

cat >"$SCRATCH/submit" <<END
submit() { RANKSCOPE_OUTPUT=\$PWD/\$1.db sbatch --quiet --wait -o "\$1.out" -t 1 -n 2 --wrap "\$2" & }
submit srun "srun --mpi=pmix --export=ALL,LD_PRELOAD=$COLLECTOR $openmpi none 300"
submit openmpi "rankscope run -- mpirun.openmpi $openmpi none 300"
submit hydra "UCX_TLS=self,sm mpirun.mpich -launcher fork -n 2 -genv LD_PRELOAD $COLLECTOR $mpich none 300"
submit hung "srun --mpi=pmix --export=ALL,LD_PRELOAD=$COLLECTOR $openmpi hang 30"
wait
sleep 25 # until a part that is no longer written shows that
END

modes=(polling)
[[ ! -f /sys/fs/cgroup/freezer/tasks ]] || modes+=(cgroup)
for mode in "${modes[@]}"; do
  mkdir "$mode"
  (cd "$mode" && MINISLURM_MEMORY=$mode "$MINISLURM" 4 timeout -k 5 200 bash "$SCRATCH/submit") &
done
wait
for mode in "${modes[@]}"; do
  for job in srun openmpi hydra; do
    echo "== $mode: $job"
    report_json "$mode/$job.db"
    expect_json "$JSON" '.run.ending | .cause == "time-limit" and .progressing and .rank == null'
    expect_json "$JSON" '.resources.request | .guessed and .time_limit_s >= 120'
  done
  echo "== $mode: hung"
  report_json "$mode/hung.db"
  expect_json "$JSON" '.run.ending.cause == "time-limit" and .run.ending.progressing == false and .resources.request == null'
  expect_json "$JSON" '.findings[0].id == "deadlock" and (.verdict.headline | test("^.+ The job reached its time limit"))'
done
