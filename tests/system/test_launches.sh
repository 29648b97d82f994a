#!/usr/bin/env bash
# Each launch is one run: none is split, mixed with another, or lost.
# shellcheck source=tests/support/launch.sh
source "$(dirname "$0")/../support/launch.sh"
need_command mpirun.openmpi mpirun.mpich

# expect_runs SUMMARY: the state and size of every run here, sorted.
expect_runs() {
  local file
  expect_equal "$(for file in *; do
    rankscope report "$file" --format json | jq -r '"\(.run.state):\(.ranks | length)"'
  done | sort | xargs)" "$1"
}

for mpi in openmpi mpich; do
  ring=$SAMPLES/$mpi/ring

  step "$mpi: no launcher"
  LD_PRELOAD=$COLLECTOR expect_status 0 "$ring"
  expect_runs "finished:1"

  step "$mpi: a wrapper script"
  expect_status 0 launch $mpi 2 sh -c "sh -c '$ring; true'; true"
  expect_runs "finished:2"
  [[ $(echo *) == rankscope-ring-????????????.db ]] || fail "named $(echo *)"

  step "$mpi: MPMD"
  cp "$ring" "$SCRATCH/other"
  expect_status 0 bare $mpi 1 env LD_PRELOAD="$COLLECTOR" "$ring" : -n 2 env LD_PRELOAD="$COLLECTOR" "$SCRATCH/other"
  expect_runs "finished:3"
  expect_equal "$(sql 'SELECT program FROM v_ranks ORDER BY rank' | xargs)" "ring other other"

  step "$mpi: the same name, in turn and at once"
  export RANKSCOPE_OUTPUT=run.db
  launch $mpi 1 "$ring"
  launch $mpi 2 "$ring"
  expect_equal "$(sqlite3 run.db 'SELECT world_size FROM launch') $(sqlite3 run.1.db 'SELECT world_size FROM launch')" "2 1"
  launch $mpi 3 "$SAMPLES/$mpi/imbalance" 1 sleep &
  first=$!
  sleep 0.2 # Open MPI 4 can trip over its own session directory
  launch $mpi 4 "$SAMPLES/$mpi/imbalance" 1 sleep
  wait $first
  expect_runs "finished:1 finished:2 finished:3 finished:4"
  unset RANKSCOPE_OUTPUT
done

step "the wrong mpirun makes a run of each process"
expect_status 0 launch openmpi 3 -x PMIX_RANK= env -u PMIX_RANK "$SAMPLES/mpich/ring"
expect_runs "finished:1 finished:1 finished:1"
report_json
expect_json "$JSON" 'any(.findings[]; .id == "singletons")'

step "one key for two launches, the first of which is killed"
ending=$(program openmpi ending)
export RANKSCOPE_OUTPUT=run.db
# With a third rank that is not recorded, the parts never cover the world, and stay.
bare openmpi 2 env LD_PRELOAD="$COLLECTOR" "$ending" kill 0.2 : -n 1 "$ending" kill 0.2 >/dev/null 2>&1 || true
old=$(echo run.db.parts/*)
TIME_LIMIT=3 bare openmpi 2 env LD_PRELOAD="$COLLECTOR" "$ending" hang 0.5 : -n 1 "$ending" hang 0.5 >/dev/null 2>&1 || true
for launch in run.db.parts/*; do
  [[ $launch == "$old" ]] || new=$launch
done
for part in "$old"/*.db; do
  sqlite3 "$part" "UPDATE launch SET id = '$(basename "$new")'"
  mv "$part" "$new"
done
rm -r "$old"
report_json run.db
expect_json "$JSON" '.ranks[0].in_call == "MPI_Recv" and .ranks[0].calls.MPI_Barrier.count == 5'
expect_json "$JSON" '.run.recorded_ranks == 2'

step "a directory as the output"
mkdir runs
RANKSCOPE_OUTPUT=runs launch openmpi 2 "$SAMPLES/openmpi/ring"
cd runs
expect_runs "finished:2"
unset RANKSCOPE_OUTPUT

step "the bare name, on the loader's path"
PRELOAD=libcollect.so expect_status 0 launch openmpi 2 -x LD_LIBRARY_PATH="$BUILD/lib" "$SAMPLES/openmpi/ring"
expect_runs "finished:2"

step "64 ranks on one host"
expect_status 0 launch openmpi 64 "$SAMPLES/openmpi/ring"
expect_runs "finished:64"
