#!/usr/bin/env bash
# The job goes on when its monitor cannot start, hangs or dies, and one line says what was lost.
# shellcheck source=tests/support/launch.sh
source "$(dirname "$0")/../support/launch.sh"
need_command mpirun.openmpi mpirun.mpich
export RANKSCOPE_OUTPUT=run.db

# start_paused MPI: three ranks that wait for the file go-on. Sets $job and $monitor.
start_paused() {
  launch "$1" 3 "$(program "$1" limits)" pause >"$OUT" 2>"$ERR" &
  job=$!
  local part
  for _ in $(seq 600); do
    part=$(compgen -G 'run.db.parts/*/*.db') && (($(grep -c paused "$OUT") == 3)) && break
    sleep 0.05
  done
  monitor=${part%-*} monitor=${monitor##*-}
  expect_text "/proc/$monitor/cmdline" rankscope-monitor
}

finish() {
  touch go-on
  wait "$job" || fail "the job failed: $(cat "$ERR")"
  rm go-on
}

is_gone() {
  [[ ! -e /proc/$1/exe ]]
}

for mpi in openmpi mpich; do
  step "$mpi: the monitor has nothing of a rank's, and is gone when the launcher returns"
  start_paused $mpi
  expect_no_text "/proc/$monitor/environ" "LD_PRELOAD"
  expect_equal "$(grep Cpus_allowed_list "/proc/$monitor/status")" "$(grep Cpus_allowed_list /proc/$$/status)"
  expect_equal "$(find "/proc/$monitor/fd" -lname 'pipe:*' -o -lname '/dev/pts/*' -o -lname "$SCRATCH/std*" 2>/dev/null || true)" ""
  finish
  is_gone "$monitor" || fail "the monitor is still there"
  expect_one_run
  expect_no_text "$ERR" "^rankscope"

  step "$mpi: it is killed"
  start_paused $mpi
  kill -KILL "$monitor"
  finish
  expect_one_line "the monitor died"
  report_json run.db
  expect_json "$JSON" '[.ranks[].calls.MPI_Barrier.count] == [1, 1, 1]'
done

step "it hangs, and later finishes the run"
start_paused openmpi
kill -STOP "$monitor"
finish
expect_one_line "does not answer"
kill -CONT "$monitor"
for _ in $(seq 200); do is_gone "$monitor" || sleep 0.05; done
expect_one_run
expect_equal "$(sql "SELECT count(*) FROM v_ranks WHERE ending = 'finalized'")" 3

mkdir "$SCRATCH/broken"
cp "$COLLECTOR" "$SCRATCH/broken"
for mpi in openmpi mpich; do
  step "$mpi: it is missing, or cannot run"
  rm -rf "$SCRATCH/broken/rankscope"
  PRELOAD=$SCRATCH/broken/libcollect.so expect_status 0 launch $mpi 4 "$SAMPLES/$mpi/ring"
  expect_one_line "rankscope-monitor: No such file"
  install -D /bin/false "$SCRATCH/broken/rankscope/rankscope-monitor"
  PRELOAD=$SCRATCH/broken/libcollect.so expect_status 0 launch $mpi 4 "$SAMPLES/$mpi/ring"
  expect_one_line "ended as it started"
  expect_equal "$(ls -A)" ""
done
