#!/usr/bin/env bash
# Real jobs that hang are named for it, and ones that are only slow are not. They run side by side, and each
# is read until its answer comes, so a busy machine only makes this slower.
# shellcheck source=tests/support/launch.sh
source "$(dirname "$0")/../support/launch.sh"
need_command mpirun.openmpi mpirun.mpich gfortran
/usr/bin/python3 -c 'import mpi4py' || skip "python3-mpi4py is not installed"

declare -A jobs
trap 'kill "${jobs[@]}" 2>/dev/null || true; wait; rm -rf "$SCRATCH"' EXIT
openmpi=$(program openmpi hangs -g -fno-optimize-sibling-calls) mpich=$(program mpich hangs)

# start NAME MPI RANKS COMMAND...: in the directory NAME.
start() {
  local name=$1 mpi=$2 ranks=$3 more=()
  shift 3
  [[ $mpi != openmpi ]] || more=(--oversubscribe --bind-to none --mca mpi_yield_when_idle 1)
  mkdir "$name"
  RANKSCOPE_OUTPUT=$PWD/$name/run.db env -C "$name" timeout -k 5 200 "mpirun.$mpi" "${more[@]}" -n "$ranks" \
    env LD_PRELOAD="$COLLECTOR" "$@" </dev/null &>"$name/out" &
  jobs[$name]=$!
}

# await NAME FILTER: leaves in $JSON the first status of which the filter is true.
await() {
  until rankscope status "$1/run.db" --format json >"$JSON" 2>/dev/null && [[ $(jq "$2" "$JSON") == true ]]; do
    kill -0 "${jobs[$1]}" || fail "$1 ended before $2:"$'\n'"$(cat "$1/out" "$JSON")"
    sleep 0.3
  done
}

# hangs NAME HEADLINE: and ends the job.
hangs() {
  await "$1" '.status.hang != null'
  cp "$JSON" "$1/status.json"
  report_json "$1/run.db"
  expect_json "$JSON" ".verdict.headline | test(\"^$2\")"
  expect_json "$JSON" '.run.state == "running" and [.findings[].id] == [.status.hang.kind]'
  kill "${jobs[$1]}"
}

# lives NAME: some ranks have waited for longer than any hang takes to show.
lives() {
  await "$1" '.status.hang != null or any(.ranks[]; .in_call_s > 5)'
  expect_json "$JSON" '.status.hang == null'
}

# ends_well NAME
ends_well() {
  wait "${jobs[$1]}" || fail "$1 failed: $(<"$1/out")"
  expect_equal "$(sqlite3 "$1/run.db" 'SELECT count(*) FROM stalls')" 0
}

step "bad arguments reach the library's error handler as often as they do bare"
for mpi in openmpi mpich; do
  want=$(bare $mpi 1 "${!mpi}" bad_arguments)
  [[ $want == 1[0-9]" errors" ]] || fail "$mpi: $want"
  expect_equal "$(launch $mpi 1 "${!mpi}" bad_arguments)" "$want"
done

step "deadlocks"
mpif90.mpich "$SOURCE/tests/programs/deadlock.f90" -o fortran
start receive openmpi 3 "$openmpi" receive
start send_first openmpi 2 "$openmpi" send_first
start wait_all openmpi 2 "$openmpi" wait_all
start wrong_tag openmpi 2 "$openmpi" wrong_tag
start other_collective openmpi 2 "$openmpi" other_collective
start other_root openmpi 2 "$openmpi" other_root
start other_comm openmpi 2 "$openmpi" other_comm
start any_source openmpi 3 "$openmpi" any_source
start early_end mpich 3 "$mpich" early_end
start between_groups mpich 2 "$mpich" between_groups
start lone_file_call mpich 2 "$mpich" lone_file_call
start lone_fence openmpi 2 "$openmpi" lone_fence
start in_fortran mpich 2 "$PWD/fortran"
start in_python openmpi 2 /usr/bin/python3 -c 'from mpi4py.MPI import COMM_WORLD as c; c.recv(source=1 - c.rank, tag=7)'

hangs receive 'Deadlock: ranks 0-2 wait for each other in a cycle, in MPI_Recv with tag 7'
expect_json receive/status.json '.status.hang | .is_cycle and .rank_list == "0-2" and .for_s >= 2 and
  [.links[] | [.rank, .waits_for, .tag, .in_call]] == [[0, 1, 7, "MPI_Recv"], [1, 2, 7, "MPI_Recv"], [2, 0, 7, "MPI_Recv"]]'
hangs send_first 'Deadlock: ranks 0 and 1 wait for each other, in MPI_Send with tag 3'
hangs wait_all 'Deadlock: ranks 0 and 1 wait for each other, in MPI_Waitall with tag 7'
expect_json wait_all/status.json '[.ranks[].in_call_peer] == [1, 0]'
expect_json "$JSON" 'any(.account.parts[]; .name == "communication" and .share < 0.3)'
hangs wrong_tag 'Deadlock: ranks 0 and 1 wait for each other, in MPI_Wait with tag 7'
expect_json "$JSON" '.findings[0].fix | startswith("Compare tags")'
hangs other_collective 'Deadlock: rank 1 waits in MPI_Barrier on MPI_COMM_WORLD for rank 0, which called MPI_Bcast in its place'
hangs other_root 'Deadlock: ranks 0 and 1 wait for each other, in MPI_Bcast'
expect_json "$JSON" '.findings[0].message | test("with root 1 on MPI_COMM_WORLD for rank 1, which named root 0")'
hangs other_comm 'Deadlock: ranks 0 and 1 wait for each other, in MPI_Wait'
expect_json "$JSON" '.findings[0].message | test("on an MPI_Iallreduce on a communicator of 2 ranks for rank 1")'
hangs any_source 'Deadlock: ranks 0 and 2 wait for each other, in MPI_Recv and MPI_Barrier'
expect_json "$JSON" '.status.hang.rank_list == "0,2" and [.status.hang.links[].operation] == ["receive-any", "collective"]'
hangs early_end 'Deadlock: rank 2 waits in MPI_Allreduce on a communicator of 2 ranks for rank 0, which reached MPI_Finalize'
hangs between_groups 'Deadlock: ranks 0 and 1 wait for each other, in MPI_Ssend with tag 5'
hangs lone_file_call 'Deadlock: ranks 0 and 1 wait for each other, in MPI_File_set_view and MPI_Barrier'
hangs lone_fence 'Deadlock: ranks 0 and 1 wait for each other, in MPI_Win_fence and MPI_Barrier'
hangs in_fortran 'Deadlock: ranks 0 and 1 wait for each other, in MPI_Waitall with tag 7'
hangs in_python 'Deadlock: ranks 0 and 1 wait for each other, in MPI_(Mprobe|Recv) with tag 7'

echo "== the same once the job is killed"
wait
jobs=()
for name in receive early_end; do
  for _ in {1..100}; do # ranks can outlive their launcher
    report_json $name/run.db
    [[ $(jq '[.ranks[] | select(.activity != "finalized") | .gone] | all' "$JSON") == false ]] || break
    sleep 0.3
  done
  expect_json "$JSON" '.run.state == "incomplete" and (.verdict.headline | startswith("Deadlock: "))'
  expect_json "$JSON" '[.findings[] | [.id, .explained_by]] == [["deadlock", null], ["incomplete-run", "deadlock"]]'
done
report_json receive/run.db
expect_json "$JSON" '.findings[0] | .where == "receive" and (.message | test("^Rank 0, in receive [(]hangs.c:[0-9]+[)], waits"))'
expect_equal "$(rankscope status receive/run.db --format csv | grep -o 'deadlock.*' | tr -d '\r' | xargs)" \
  "deadlock,1,receive,7 deadlock,2,receive,7 deadlock,0,receive,7"

step "polling, and jobs that are only slow"
start stopped_rank openmpi 2 "$openmpi" stopped_rank
start test mpich 2 "$mpich" test
start python_polls openmpi 2 /usr/bin/python3 -c '
import time
from mpi4py import MPI
while not MPI.COMM_WORLD.Iprobe(MPI.ANY_SOURCE, 7):
    time.sleep(0.01)'
start python_spins openmpi 1 /usr/bin/python3 -c '
from mpi4py import MPI
request = MPI.COMM_WORLD.Irecv(bytearray(1), 0, 7)
while not request.Test():
    pass'
start slow_rank openmpi 3 "$openmpi" slow_rank
for name in working_poller other_thread long_collective; do
  start $name openmpi 2 "$openmpi" $name
done

await stopped_rank '.ranks[1].in_call == "MPI_Recv"'
stopped=$(jq '.ranks[1].pid' "$JSON")
kill -STOP "$stopped"
touch stopped_rank/go
await stopped_rank '.ranks[0].in_call_s > 5'
expect_json "$JSON" '.status.hang == null'
expect_status 0 rankscope status stopped_rank/run.db
expect_text "$OUT" 'has stopped rank 1\.'
kill -CONT "$stopped"

hangs test 'No progress: .* no message has completed for [0-9.]+ s'
expect_json "$JSON" '.status.hang.is_cycle and [.status.hang.links[].tag] == [7, 7]'
hangs python_polls 'No progress'
hangs python_spins 'No progress'
for name in slow_rank working_poller other_thread long_collective; do
  lives $name
  [[ $name != other_thread ]] || expect_text <(rankscope status $name/run.db) 'Only another thread can end this wait'
  touch $name/go
done
for name in stopped_rank slow_rank working_poller other_thread long_collective; do
  ends_well $name
done
