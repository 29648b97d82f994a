#!/usr/bin/env bash
# The verdict says what happened or what cost most, in the same words in text, in JSON and on the page.
# shellcheck source=tests/support/lib.sh
source "$(dirname "$0")/../support/lib.sh"
PATH=$BUILD/tests:$PATH

# expect_headline REGEX COMMAND...
expect_headline() {
  rankscope "${@:2}" --format json | jq -r .verdict.headline >headline
  expect_text headline "$1"
  expect_equal "$(rankscope "${@:2}" | sed -n 2p)" "Verdict: $(<headline)"
  expect_equal "$(rankscope "${@:2}" --format html | sed -n 's/.*id="data">//p' |
    jq -r '.blocks[] | select(.kind == "headline").text')" "$(<headline)"
}

while IFS='|' read -r -u 3 options pattern; do
  step "$options"
  # shellcheck disable=SC2086
  make_run $options run.db
  expect_headline "$pattern" report run.db
done 3<<'END'
--ranks 4|^There are no warnings\. Load balance (0\.99|1\.00), parallel efficiency 0\.9
--ranks 4 --running|^There are no warnings so far\.
--ranks 512 --nodes 4 --slow 300|^Work is uneven: rank 300 worked 1\.50 times as long as the mean rank\. That costs about 18\.[0-9] s, 3[01]% of the run\.$
--ranks 8 --badly-bound --slow 3|^Ranks 0-[0-9]+ took turns on .* That costs about .* See also 1 other finding\.$
--ranks 8 --hung|^The job did not finish: rank 0 was in MPI_Recv from rank 1, and 7 ranks were in MPI_Barrier\. Memory is near its limit\.$
--ranks 8 --missing 5|^Some ranks left no record\.$
END

step "no rank is passed over where none stands out"
make_run --ranks 2 --hung run.db
sqlite3 run.db "UPDATE processes SET in_call = 'MPI_Send', in_call_peer = 1 - rank, in_call_peer_is_world = 1"
expect_headline 'rank 0 was in MPI_Send to rank 1, and rank 1 was in MPI_Send to rank 0\.' report run.db

step "a comparison names both runs"
make_run --ranks 4 --seconds 120 before.db
make_run --ranks 4 --seconds 60 after.db
make_run --ranks 4 --hung hung.db
expect_headline '^after.db ran 2.00 times as fast as before.db.$' compare before.db after.db
expect_headline '^before.db took 2.00 times as long as after.db.$' compare after.db before.db
expect_headline 'took about as long' compare after.db after.db
expect_headline 'cannot be compared' compare after.db hung.db

step "a Python job is titled by its script"
make_run --ranks 4 after.db
sqlite3 after.db "UPDATE processes SET program = 'python3'; UPDATE launch SET command = 'python3 -m mpi4py solve.py'"
expect_status 0 rankscope report after.db
expect_text "$OUT" '^solve.py: 4 ranks'
expect_status 0 rankscope report after.db --format json
expect_json "$OUT" '.run | .program == "python3" and .title == "solve.py"'
