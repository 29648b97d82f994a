#!/usr/bin/env bash
# Jobs that die or hang end as they would bare, and leave a run that every command opens.
# shellcheck source=tests/support/launch.sh
source "$(dirname "$0")/../support/launch.sh"
need_command mpirun.openmpi mpirun.mpich

opens_everywhere() {
  local command
  for command in report topology balance placement resources status; do
    expect_status 0 rankscope $command run.db
  done
  expect_status 0 rankscope report run.db --format html -o "$SCRATCH/page.html"
  report_json run.db
}

status_of() {
  local status=0
  "$@" >"$OUT" 2>"$ERR" || status=$?
  echo $status
}

export RANKSCOPE_OUTPUT=run.db
ulimit -c 0
for mpi in openmpi mpich; do
  ending=$(program $mpi ending)
  for how in abort segv term kill exit; do
    step "$mpi: $how"
    want=$(status_of bare $mpi 2 "$ending" $how 0.1)
    got=$(status_of launch $mpi 2 "$ending" $how 2)
    # Hydra ORs in the status of the rank that it kills, or not, as they race.
    [[ $got == "$want" || ($mpi == mpich && $got != 0) ]] || fail "status $got, but $want bare"
    expect_text "$OUT" "^worked$"
    expect_no_text "$ERR" "^rankscope"
    opens_everywhere
    expect_json "$JSON" '.run.state == "incomplete" and (.ranks | length) == 2 and all(.ranks[]; .useful_s + .mpi_s >= 1)'
    expect_json "$JSON" '.balance.load_balance > 0.9 and any(.findings[]; .severity != "note")'
    [[ $how != abort ]] || expect_json "$JSON" '.ranks[0] | .in_call == "MPI_Abort" and .calls.MPI_Barrier.count == 20'
    expect_one_run
  done
done

step "a job that dies at once"
status_of launch openmpi 2 "$(program openmpi ending)" abort 0.01 >/dev/null
opens_everywhere

step "a hung job is read while it runs, and after it is killed"
ending=$(program openmpi ending)
mpirun.openmpi --oversubscribe -n 3 -x LD_PRELOAD="$COLLECTOR" "$ending" hang 0.2 >"$SCRATCH/job" 2>&1 &
job=$!
trap 'kill $job 2>/dev/null || true; rm -rf "$SCRATCH"' EXIT
for _ in $(seq 100); do
  sleep 0.2
  report_json run.db 2>/dev/null && [[ $(jq '.run.elapsed_s > 1.5' "$JSON") == true ]] && break
done
expect_json "$JSON" '.run.state == "running" and [.ranks[].in_call] == ["MPI_Recv", "MPI_Barrier", "MPI_Barrier"]'
expect_json "$JSON" 'all(.ranks[]; .mpi_s > 1 and .useful_s < 0.6)'
expect_status 0 rankscope status run.db
expect_text "$OUT" "1-2.*MPI_Barrier"
expect_text "$OUT" "MPI_Recv from (rank )?1"
[[ ! -e run.db ]] || fail "a running job was merged"
expect_equal "$(find run.db.parts -perm /077)" ""
kill $job
wait $job || true
opens_everywhere
expect_json "$JSON" '.run.state == "incomplete" and .ranks[0].in_call == "MPI_Recv"'

step "under the default name, the pattern finds the parts"
unset RANKSCOPE_OUTPUT
status_of launch openmpi 2 "$ending" kill 0.3 >/dev/null
report_json rankscope-ending-*.db
expect_json "$JSON" '.run.state == "incomplete"'

step "another rank takes over from a writer that dies"
export RANKSCOPE_OUTPUT=run.db
# Without the launcher's clean-up, the ranks outlive each other.
mpirun.openmpi --oversubscribe --enable-recovery -n 3 -x LD_PRELOAD="$COLLECTOR" "$ending" hang 0.1 >"$SCRATCH/job" 2>&1 &
job=$!
until report_json run.db 2>/dev/null; do sleep 0.1; done
part=$(basename run.db.parts/*/*.db)
writer=${part%-*}
writer=${writer##*-}
kill -KILL "$writer"
sleep 3
report_json run.db
kill $job
wait $job || true
expect_json "$JSON" ".run.state == \"incomplete\" and ([.ranks[] | select(.pid != $writer) | .useful_s + .mpi_s > 2] == [true, true])"
expect_json "$JSON" "any(.ranks[]; .pid == $writer)"
