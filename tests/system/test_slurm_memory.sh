#!/usr/bin/env bash
# Under a Slurm that enforces memory, by polling and with cgroups, a job runs to its end with what we advised.
# shellcheck source=tests/support/launch.sh
source "$(dirname "$0")/../support/launch.sh"
need_command mpirun.openmpi
need_slurm

if [[ ! ${MINICLUSTER_DIR:-} ]]; then
  WHOLE_LIFE=$(program openmpi whole_life)
  export WHOLE_LIFE
  cd "$SOURCE"
  MINISLURM_MEMORY=polling "$MINISLURM" 1 bash tests/system/test_slurm_memory.sh
  [[ -f /sys/fs/cgroup/freezer/tasks ]] || skip "polling passed, but the test Slurm needs cgroups of version 1"
  MINISLURM_MEMORY=cgroup "$MINISLURM" 1 bash tests/system/test_slurm_memory.sh
  exit
fi
export RANKSCOPE_OUTPUT=run.db

# job OPTIONS ARGS...: the options are srun's, in one word.
job() {
  # shellcheck disable=SC2086
  timeout -k 5 60 srun $1 --mpi=pmix "--export=ALL,LD_PRELOAD=$COLLECTOR" "$WHOLE_LIFE" "${@:2}"
}

# expect_advice_holds ARGS...: runs the job again, as the last report advised.
expect_advice_holds() {
  local advice
  advice=$(jq -r .resources.request.sbatch "$JSON" | cut -d' ' -f2 | xargs)
  step "$MINISLURM_MEMORY: again with $advice"
  expect_status 0 job "$advice" "$@"
  expect_one_run
  ! pgrep -x rankscope-monit --runstates RSD || fail "the monitor outlived srun"
  report_json run.db
  expect_json "$JSON" '.run.ending.cause == "finished" and (any(.findings[]; .id == "memory-near-limit") | not)'
}

step "$MINISLURM_MEMORY: killed for memory after MPI_Finalize"
! job "-n2 --mem=256M" after 700 20 >"$OUT" 2>&1 || fail "the job was not killed"
report_json run.db
expect_json "$JSON" '.run.ending | [.cause, .rank, .after_finalize] == ["out-of-memory", 0, true]'
expect_json "$JSON" '.verdict.headline | test("out of memory after MPI_Finalize on node1, where it had 256 MiB. Rank 0")'
expect_advice_holds after 700 1.2

step "$MINISLURM_MEMORY: the ranks' children hold the memory"
expect_status 0 job "-n2 --mem=4G" child 300 0.3
report_json run.db
expect_json "$JSON" '.resources.total.used_memory_bytes / 1048576 | near(610; 20)'
expect_advice_holds child 300 1.2
