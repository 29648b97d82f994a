#!/usr/bin/env bash
# shellcheck source=tests/support/lib.sh
source "$(dirname "$0")/../support/lib.sh"

"$BUILD/tests/make_run" --ranks 4 --nodes 2 --threads 2 --slow 1 --hostile run.db
rankscope report run.db --format json >report.json

echo "== the trace agrees with the report"
expect_status 0 rankscope export run.db -o trace.json
expect_json trace.json 'all(.traceEvents[]; (.ph | test("^[MXC]$")) and .ts >= 0 and .pid > 0 and .tid > 0 and (.dur // 0) >= 0)'
expect_json trace.json '[.traceEvents[] | select(.name == "process_name")] | (map(.pid) | unique | length) == 4'
jq '(.traceEvents[] | select(.name == "process_name" and (.args.name | startswith("rank 1 on "))).pid) as $pid
    | [.traceEvents[] | select(.pid == $pid)]' trace.json >rank.json
useful=$(jq '.ranks[1].useful_s' report.json) elapsed=$(jq '.ranks[1] | .useful_s + .mpi_s' report.json)
expect_json rank.json ".[] | select(.name == \"until MPI_Finalize\") | .dur / 1e6 | near($elapsed; 1e-6)"
expect_json rank.json "map(select(.name == \"useful time\").args[\"%\"]) | add / length / 100 | near($useful / $elapsed; 0.02)"
expect_json rank.json "map(select(.ph == \"X\" and (.args | has(\"cpu_s\")))) | length == $(jq '.ranks[1].threads | length' report.json)"

echo "== one host, and the call that a hung rank is in"
"$BUILD/tests/make_run" --ranks 4 --nodes 2 --hung hung.db
expect_status 0 rankscope export hung.db --host node2
expect_json "$OUT" '[.traceEvents[] | select(.name == "process_name").args.name] == ["rank 2 on node2", "rank 3 on node2"]'
expect_json "$OUT" '[.traceEvents[] | select(.ph == "X" and (.name | startswith("MPI_")))] | length == 2'
expect_status 2 rankscope export hung.db --host nod2
expect_text "$ERR" "has no host 'nod2'; did you mean 'node2'"

echo "== an import has neither"
echo 'Hello from rank 0 on a' | rankscope import - -o log.db
expect_status 2 rankscope export log.db
expect_text "$ERR" "has no timeline"
expect_status 2 rankscope export log.db -o none.xml
expect_text "$ERR" "no hardware topology for a"
[[ ! -e none.xml ]] || fail "a failed export left a file"

echo "== lstopo opens the XML"
command -v lstopo-no-graphics >/dev/null || skip "needs lstopo, from the package hwloc"
expect_status 0 rankscope export hung.db --host node2 -o node.xml
expect_equal "$(lstopo-no-graphics -i node.xml --only pu | wc -l)" "$(sqlite3 hung.db 'SELECT count(*) FROM cpus')"
