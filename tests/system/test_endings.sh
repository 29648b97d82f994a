#!/usr/bin/env bash
# Jobs that fail end as they would bare, and their runs say how, with every call counted.
# shellcheck source=tests/support/launch.sh
source "$(dirname "$0")/../support/launch.sh"
need_command mpirun.openmpi mpirun.mpich

export RANKSCOPE_OUTPUT=run.db
export OMPI_MCA_odls_base_sigkill_timeout=0 # Open MPI otherwise takes a second over each failure
ulimit -c 0

opens_everywhere() {
  local command
  for command in report topology balance placement resources status; do
    expect_status 0 rankscope $command run.db
  done
  expect_status 0 rankscope report run.db --format html -o "$SCRATCH/page.html"
}

status_of() {
  local status=0
  "$@" >"$OUT" 2>"$ERR" || status=$?
  echo $status
}

# first_report RUN: a job that fails within moments may do so before its monitor's first write.
first_report() {
  for _ in $(seq 100); do
    # shellcheck disable=SC2086 # it may be a pattern
    ! report_json $1 2>/dev/null || return 0
    sleep 0.05
  done
  fail "no $1 was written"
}

# expect_ending CAUSE RANK SIGNAL STATUS HEADLINE: the first four as JSON, and a regular expression.
expect_ending() {
  first_report run.db
  expect_json "$JSON" ".run.ending | [.cause, .rank, .signal, .status] == [$1, $2, $3, $4]"
  expect_json "$JSON" ".verdict.headline | test(\"$5\")"
}

# start COMMAND...: in the background as $job, until two ranks are on record. Sets $ranks and $monitor.
start() {
  timeout -k 5 60 "$@" >"$SCRATCH/job" 2>&1 &
  job=$!
  until report_json run.db 2>/dev/null && [[ $(jq '.run.recorded_ranks == 2 and .run.elapsed_s > 0' "$JSON") == true ]]; do
    kill -0 $job || fail "the running job was never seen"
    sleep 0.1
  done
  mapfile -t ranks < <(jq '.ranks[].pid' "$JSON")
  monitor=$(basename run.db.parts/*/*.db | awk -F- '{ print $(NF - 1) }')
}
trap 'kill $(jobs -p) 2>/dev/null || true; rm -rf "$SCRATCH"' EXIT

for mpi in openmpi mpich; do
  ending=$(program $mpi ending)
  while IFS='|' read -r -u 3 how cause signal status headline; do
    step "$mpi: $how"
    want=$(status_of bare $mpi 2 "$ending" "$how" 0.1 1)
    got=$(status_of launch $mpi 2 "$ending" "$how" 0.2 1)
    # Hydra ORs in the status of the rank that it kills, or not, as they race.
    [[ $got == "$want" || ($mpi == mpich && $got != 0) ]] || fail "status $got, but $want bare"
    expect_text "$OUT" "^worked$"
    expect_no_text "$ERR" "^rankscope"
    # When the launcher kills the other rank alike and at once, a busy machine may hide which came first.
    first_report run.db
    if [[ $how == kill && $(jq .run.ending.rank "$JSON") == null ]]; then
      expect_ending '"signal"' null "$signal" null "^The job was killed by SIGKILL"
    else
      expect_ending "\"$cause\"" 1 "$signal" "$status" "^Rank 1 $headline"
    fi
    expect_json "$JSON" '.ranks[1].calls | .MPI_Allreduce.count == 173 and .MPI_Barrier.count >= 2'
    expect_json "$JSON" '.findings[0].id == "incomplete-run" and .resources.request == null'
    [[ $how == late-* ]] || expect_json "$JSON" '.run.state == "incomplete" and .ranks[1].calls.MPI_Barrier.count == 2'
    opens_everywhere
  done 3<<'END'
abort|abort|null|7|called MPI_Abort with code 7
exit|exit|null|3|exited with status 3, without MPI_Finalize
segv|signal|"SIGSEGV"|null|was killed by SIGSEGV
kill|signal|"SIGKILL"|null|was killed by SIGKILL
late-segv|signal|"SIGSEGV"|null|was killed by SIGSEGV after MPI_Finalize
END
done
unset OMPI_MCA_odls_base_sigkill_timeout
mpich_ending=$ending ending=$(program openmpi ending)
mpirun=(mpirun.openmpi --oversubscribe -n 2 -x "LD_PRELOAD=$COLLECTOR")

step "a rank that is killed is named, although the launcher then kills the rest"
status_of launch openmpi 3 "$ending" kill 0.1 2 >/dev/null
expect_ending '"signal"' 2 '"SIGKILL"' null "^Rank 2 was killed"

step "a job that crashes at once"
status_of timeout -k 5 60 rankscope run -- mpirun.mpich -n 2 "$mpich_ending" segv 0.01 >/dev/null
expect_text "$ERR" "Rank 0 was killed by SIGSEGV"
expect_one_run

step "a hung job is read while it runs, and after it is stopped"
start "${mpirun[@]}" "$ending" hang 0.01
expect_json "$JSON" '.run.state == "running" and .run.ending.cause == null'
[[ ! -e run.db ]] || fail "a running job was merged"
expect_equal "$(find run.db.parts -perm /077)" ""
kill -TERM "${ranks[@]}"
wait $job || true
expect_ending '"signal"' null '"SIGTERM"' null "stopped from outside by SIGTERM"
expect_json "$JSON" '.run.state == "incomplete" and [.ranks[].in_call] == ["MPI_Recv", "MPI_Barrier"]'

step "ranks that exit because their launcher is gone are not blamed"
start "${mpirun[@]}" "$ending" hang 0.01
kill -KILL "$(ps -o ppid= -p "${ranks[0]}" | xargs)"
for _ in $(seq 200); do
  ps -o stat= -p "$monitor" | grep -q '^[^Z]' || break
  sleep 0.1
done
expect_ending null null null null "The launcher ended before its ranks"

# Slurm sets the variable from 23.02 on. With cgroup tracking it kills the monitor too.
step "the time limit, when the monitor is killed with the job"
start env SLURM_JOB_END_TIME="$(date +%s)" "${mpirun[@]}" "$ending" none 50
kill -KILL "$monitor" "${ranks[@]}" || true # the launcher may be quicker
wait $job || true
expect_ending '"time-limit"' null null null "time limit while it was still making progress"

step "the same long before the limit is not known"
start env SLURM_JOB_END_TIME=$(($(date +%s) + 3600)) mpirun.mpich -n 2 -genv LD_PRELOAD "$COLLECTOR" "$mpich_ending" none 50
kill -KILL "$monitor" "${ranks[@]}" || true # the launcher may be quicker
wait $job || true
expect_ending null null null null "how the job ended is not known"

step "a job that loses its monitor has finished, if its launcher says so"
start rankscope run -- mpirun.mpich -n 2 "$mpich_ending" none 1.5
kill -KILL "$monitor"
wait $job
expect_ending '"finished"' null null null "finished, but its record stops early"

step "under the default name, the pattern finds the run"
unset RANKSCOPE_OUTPUT
status_of launch mpich 2 "$mpich_ending" kill 0.2 >/dev/null
first_report 'rankscope-ending-*.db'
expect_json "$JSON" '.run.state == "incomplete"'

export RANKSCOPE_OUTPUT=run.db
{ ((EUID == 0)) && unshare --mount true; } || skip "the rest passed, but setuid and a small disk need root"

step "a rank that gives up root has finished"
expect_status 0 timeout -k 5 60 rankscope run -- "$(program mpich limits)" setuid
expect_ending '"finished"' null null null .
expect_json "$JSON" 'any(.findings[]; .severity != "note") | not'

step "so has a job whose disk fills"
cat >"$SCRATCH/fill" <<END
mount -t tmpfs -o size=1m tmpfs . && cd "\$PWD" || exit
rankscope run -- mpirun.mpich -n 2 "$mpich_ending" none 1.5 &
until rankscope status run.db >/dev/null 2>&1; do sleep 0.05; done
head -c 1m /dev/zero >filler 2>/dev/null
wait \$! && rankscope report run.db --format json >"$JSON"
END
expect_status 0 timeout -k 5 60 unshare --mount bash "$SCRATCH/fill"
expect_text "$ERR" "No space left"
expect_text "$ERR" "The job finished, but its record stops early"
expect_json "$JSON" '.run.ending.cause == "finished" and .findings[0].id == "partial-record"'
