#!/usr/bin/env bash
# Each part of a rank's time is read back, against the programs' own timers and the kernel's bytes.
# shellcheck disable=SC2016
# shellcheck source=tests/support/launch.sh
source "$(dirname "$0")/../support/launch.sh"
need_command mpirun.openmpi mpirun.mpich
need_cores 2

account=$(program openmpi account)

# record RANKS CASE: in $JSON, each rank also has what it measured itself, as `own`.
record() {
  expect_status 0 launch openmpi "$1" --bind-to none "$account" "$2"
  rankscope report ./*.db --format json >report.json
  jq -s '.[1:] as $own | .[0] | { balance: (.balance | {load_balance}), findings: [.findings[] | {id, explained_by}],
    ranks: [.ranks[] | del(.threads) + {own: $own[.rank]}] }' report.json own.* >"$JSON"
}
# A time holds within a tenth, and what a noisy machine adds between two timers.
about='def about($want): near($want; 0.1 * $want + 0.05);'

step "a life adds up, part by part"
record 2 life
expect_json "$JSON" "$about"' all(.ranks[]; .own as $own | .time
  | (.io_s | about($own.io)) and (.after_s | about($own.after)) and .startup_s >= $own.before - 0.01
    and (.blocked_s + .cpu_wait_s + .compute_s | about($own.blocked + $own.work))
    and (.blocked_s | near($own.blocked; 0.15)))'
expect_json "$JSON" 'all(.ranks[]; .file_written_bytes == .own.written)'
expect_json "$JSON" '[.findings[].id] | contains(["io-bound", "blocked-outside-mpi"])'
life=$(sql 'SELECT life_ns / 1e9 FROM processes WHERE rank = 0')
expect_json "$JSON" ".ranks[0] | (.time | add) + .mpi_s | near($life; 1e-6)"

step "MPI-IO is file I/O, and not communication"
record 2 mpi-io
expect_json "$JSON" "$about"' all(.ranks[]; .own as $own | (.mpi_io_s | about($own.io))
  and .mpi_io_written_bytes == $own.written and .file_written_bytes == 0 and .time.io_s < 0.01)'
expect_json "$JSON" 'any(.findings[]; .id == "io-bound")
  and all(.findings[]; .id != "communication-bound" or .explained_by != null)'

step "the figures follow a solver thread"
record 2 solver
expect_json "$JSON" '([.ranks[].own.work] | add / length / max) as $want | .balance.load_balance | near($want; 0.03)'
expect_json "$JSON" 'all(.ranks[]; .followed_s > 0.5 * .elapsed_s and .time.blocked_s < 0.15)'

step "but not a listener beside a first thread that computes"
record 1 listener
expect_json "$JSON" '.ranks[0] | .calls.MPI_Recv.time_s > 0.9 and .mpi_s < 0.1 * .elapsed_s'

step "sleep between failed polls is waiting, whether short or long"
record 2 naps
# The last sleep is followed by no poll.
expect_json "$JSON" '.ranks[0].useful_s < 0.1 and (.ranks[1].useful_s | near(0.25; 0.1))'
expect_equal "$(sql 'SELECT avg(useful_share) < 0.1 FROM v_timeline WHERE rank = 1 AND from_s > 0.35 AND to_s < 0.95')" 1

step "but not while another thread computes"
record 1 naps-beside-work
expect_json "$JSON" '.ranks[0] | .useful_s > 0.85 * .own.work'

step "waiting for a child that computes, and for a thread that writes"
record 1 delegate
expect_json "$JSON" "$about"' .ranks[0] | .own as $own | .time | .compute_s > 0.45 and (.io_s | about($own.io))'

step "a rank that is killed while it is blocked"
launch openmpi 1 "$account" killed >/dev/null 2>&1 && fail "it was not killed"
report_json
expect_json "$JSON" '.ranks[0] | .time.blocked_s > 0.8 * .elapsed_s and .elapsed_s > 1'

for flags in -O0 "-D_FORTIFY_SOURCE=2 -D_FILE_OFFSET_BITS=64"; do
  step "the wrappers do no harm, and count the kernel's bytes: $flags"
  # shellcheck disable=SC2086
  expect_status 0 launch mpich 1 "$(program mpich file_calls $flags)"
  rankscope report ./*.db --format json | jq --slurpfile kernel "$OUT" '.ranks[0] + $kernel[0]' >"$JSON"
  expect_json "$JSON" '.read > 1e6 and (.file_read_bytes - .read | near(0; 5000))
    and (.file_written_bytes - .written | near(0; 10))'
done

step "calls through a dlopen handle are said to be unseen"
by_handle=$(program mpich by_handle -ldl)
expect_status 0 launch mpich 2 "$by_handle" all
expect_one_line "by_handle is not recorded.*unseen"
expect_status 0 launch mpich 2 "$by_handle"
expect_no_text "$ERR" rankscope
report_json
expect_json "$JSON" '.findings[0] | .id == "unseen-calls" and (.message | contains("MPI_Barrier"))'
rm ./*.db
expect_status 0 launch mpich 2 "$by_handle" untimed
report_json
expect_json "$JSON" 'any(.findings[]; .id == "unseen-calls") | not'

step "a pool of mpi4py.futures with one long task"
if ! /usr/bin/python3 -c 'import mpi4py'; then
  echo "left out: mpi4py is not installed"
  exit
fi
expect_status 0 launch openmpi 4 /usr/bin/python3 -m mpi4py.futures "$SOURCE/tests/programs/pool.py"
report_json
expect_json "$JSON" '[.ranks[].useful_s] | .[0] < 0.6 and (sort | .[3] >= 1.5 and .[2] < 0.6)'
