#!/usr/bin/env bash
# Phases, groups and the places that findings blame, on real launches and against the program's own timers.
# A loaded machine may add cpu-contention to any run, so the checks name the findings that must be absent.
# shellcheck source=tests/support/mistakes.sh
source "$(dirname "$0")/../support/mistakes.sh"
need_command mpirun.openmpi mpirun.mpich
need_cores 2
roles=$(program openmpi roles -g)
uneven='load-imbalance serial-phase serial-rank group-imbalance single-worker'

# run_shape MPI RANKS ARGS...: leaves the report in $JSON, with the ranks' own times as .own.
run_shape() {
  expect_status 0 launch "$@"
  rankscope report ./*.db --format json | jq --slurpfile own "$OUT" '.own = ($own | sort_by(.rank))' >"$JSON"
}

# expect_only ID: it is the one finding about uneven work.
expect_only() {
  expect_finding "$1" '.severity != "note"'
  expect_no_findings "$(xargs <<<"${uneven/$1/}")"
}

expect_groups() {
  expect_equal "$(jq -r '.groups | map("\(.name) \(.ranks)") | join(", ")' "$JSON")" "$1"
}

# expect_blame ID FUNCTION: where the kernel refuses sampling, the call sites blame `step`.
expect_blame() {
  local where=$2
  [[ $(sql 'SELECT count(*) FROM profiles') != 0 ]] || where=step
  expect_finding "$1" ".where == \"$where\" and (.message | test(\"MPI_Allreduce., called from .step. \\\\(roles.c:\"))"
}

step "a serial set-up"
run_shape openmpi 2 "$roles" setup
expect_only serial-phase
# shellcheck disable=SC2016
expect_json "$JSON" '.own[0].setup_s as $setup | .phases[0] | .serial and .busiest_rank == 0
  and (.to_s | near($setup; 0.1 * $setup)) and (.load_balance | near(0.5; 0.03))'
expect_blame serial-phase read_mesh
expect_equal "$(rankscope balance ./*.db --format csv --table phases | wc -l)" "$(jq '.phases | length + 1' "$JSON")"

step "one rank has five times the work at every step"
run_shape openmpi 2 "$roles" uneven
expect_only load-imbalance
expect_groups 'roles 0-1'
expect_blame load-imbalance dense

step "without samples, the call sites place the work"
RANKSCOPE_SAMPLING=0 run_shape mpich 2 "$(program mpich roles -g)" uneven
expect_finding load-imbalance '.where == "step" and (.message | contains("on the way to"))'

for shape in farm farm-naps; do
  step "$shape: a master and three workers"
  run_shape openmpi 4 "$roles" $shape
  expect_groups 'master 0, workers 1-3'
  # shellcheck disable=SC2016
  expect_json "$JSON" '([.own[1:][].worked_s] | add / 3 / max) as $own | .groups[1].load_balance | near($own; 0.03)'
  expect_no_findings 'serial-phase serial-rank group-imbalance single-worker'
done

step "a master and one worker"
run_shape openmpi 2 "$roles" farm
expect_only single-worker

step "two programs"
cp "$roles" "$SCRATCH/atmos" && cp "$roles" "$SCRATCH/ocean"
run_shape openmpi 2 "$SCRATCH/atmos" coupled : -x "LD_PRELOAD=$COLLECTOR" -n 2 "$SCRATCH/ocean" coupled
expect_groups 'atmos 0-1, ocean 2-3'
expect_finding group-imbalance '.fix | startswith("Give atmos more")'
# shellcheck disable=SC2016
expect_json "$JSON" '.own[2].worked_s as $own | .groups[1].mean_useful_s | near($own; 0.1 * $own)'

step "two models in one program, with the same MPI calls"
run_shape openmpi 4 "$roles" coupled
expect_groups 'atmosphere 0-1, sea 2-3'
expect_finding group-imbalance '.fix | startswith("Give atmosphere more")'

step "a steady ring, whose odd and even ranks call MPI in another order"
run_shape openmpi 4 "$roles" ring
expect_groups 'roles 0-3'
expect_json "$JSON" '.phases | length == 1'
expect_no_findings "$uneven"
