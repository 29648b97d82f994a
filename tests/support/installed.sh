# shellcheck shell=bash
# Sourced by tests of an installed rankscope, in place of launch.sh. Takes the build's own off the PATH.
# shellcheck source=tests/support/launch.sh
source "$(dirname "${BASH_SOURCE[0]}")/launch.sh"

need_command mpirun.openmpi
PATH=${PATH#*:}
cp "$SAMPLES/openmpi/imbalance" "$SCRATCH"
export JOB="mpirun.openmpi --oversubscribe -n 2 $SCRATCH/imbalance 1 sleep"

# expect_main_job [COMMAND...]: the run here, read by COMMAND or rankscope, is that of $JOB.
expect_main_job() {
  expect_one_run
  "${@:-rankscope}" report --format json >"$JSON"
  expect_json "$JSON" '.run.state == "finished" and .run.ranks == 2 and (.balance.load_balance | near(0.75; 0.1))'
}
