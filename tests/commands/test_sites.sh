#!/usr/bin/env bash
# Call sites in each format.
# shellcheck source=tests/support/lib.sh
source "$(dirname "$0")/../support/lib.sh"
PATH=$BUILD/tests:$PATH

step "the nodes' parts give the same sites as one file"
make_run --sites --ranks 6 --nodes 3 --slow 2 whole.db
make_run --sites --ranks 6 --nodes 3 --slow 2 --parts parts.db
rankscope report whole.db --format json >whole.json
expect_equal "$(rankscope report parts.db --format json | jq -c .sites)" "$(jq -c .sites whole.json)"
expect_json whole.json '.sites | length == 24 and map(.mean_s) == (map(.mean_s) | sort | reverse)'
expect_json whole.json '.sites[0] | [.call, .function, .file, .line, .callers, .late_ranks]
  == ["MPI_Allreduce", "exchange", "src/app.c", 15, ["step", "main"], "2"]'
expect_json whole.json '([.sites[].mean_s] | add) - ([.ranks[].mpi_s] | add / length) | near(0; 1e-3)'

step "text and CSV"
make_run --sites --ranks 4 --slow 2 run.db
expect_status 0 rankscope code run.db
expect_text "$OUT" '^  MPI_Allreduce .* 2 .* exchange \(app.c:15\) < step < main$'
expect_text "$OUT" 'residual \(app.c:28\) < main, via VecNorm$'
expect_status 0 rankscope report run.db
expect_text "$OUT" 'is waiting, longest in MPI_Allreduce from exchange \(app.c:15\), for rank 2\.$'
expect_no_text "$OUT" 'Called from'
expect_status 0 rankscope code run.db --format csv --table sites
expect_equal "$(sqlite3 :memory: ".import --csv $OUT t" 'SELECT count(*) FROM t' \
  'SELECT path, late_ranks FROM t LIMIT 1' | xargs)" "24 main > step > exchange|2"
header=$(head -n 1 "$OUT")

step "a run without sites has them unknown"
make_run run.db
expect_equal "$(rankscope code run.db --format csv --table sites)" "$header"
rankscope report run.db --format json >report.json
expect_json report.json '.sites == [] and [.other_sites_s, .balance.serialization_efficiency,
  .balance.transfer_efficiency, .balance.mean_wait_s, .balance.wait_uncertain] == [null, null, null, null, null]'

step "a function's name stays text"
make_run --sites --hostile run.db
for words in "code" "code --format csv --table sites" "report"; do
  # shellcheck disable=SC2086
  expect_status 0 rankscope $words run.db
  expect_no_text "$OUT" $'\x1b'
done

step "a path that names no place is damage"
make_run --sites run.db
sqlite3 run.db "UPDATE call_paths SET places = '[9999]' WHERE id = 0"
expect_status 2 rankscope code run.db
expect_text "$ERR" 'a call path is malformed'
