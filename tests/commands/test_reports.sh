#!/usr/bin/env bash
# report, topology, balance, status and merge on generated runs.
# shellcheck source=tests/support/lib.sh
source "$(dirname "$0")/../support/lib.sh"
PATH=$BUILD/tests:$PATH
SLOW=$SCRATCH/slow.db HUNG=$SCRATCH/hung.db LARGE=$SCRATCH/large.db
make_run --ranks 4 --nodes 2 --slow 2 "$SLOW"
make_run --ranks 512 --nodes 4 --hung "$HUNG"
make_run --ranks 4000 --threads 2 --slow 77 --counters --slurm "$LARGE"

step "the JSON's figures follow from its ranks"
rankscope report "$SLOW" --format json >report.json
expect_json report.json '.run | .state == "finished" and .ranks == 4 and .nodes == 2 and (.elapsed_s | near(60; 0.1))'
expect_json report.json '[.ranks[].rank] == [0, 1, 2, 3] and [.nodes[].host] == ["node1", "node2"]'
# shellcheck disable=SC2016
expect_json report.json '[.ranks[].useful_s] as $u | .run.elapsed_s as $t | .balance
  | (.load_balance | near($u | add / 4 / max; 1e-6)) and (.communication_efficiency | near($u | max / $t; 1e-6))
    and (.parallel_efficiency | near($u | add / 4 / $t; 1e-6))'
expect_json report.json '.balance | (.load_balance | near(0.75; 0.02)) and .slowest_rank == 2 and .openmp_load_balance == null'
expect_json report.json '.ranks[0] | .in_call == null and .calls.MPI_Allreduce.count > 0 and .sent_bytes["1"] > 0
  and [.threads[].role] == ["main", "mpi"] and .threads[0].end_before_s == 0'

step "each command's JSON is a part of the report's"
rankscope report "$SLOW" --format json >report.json
for command in topology balance status; do
  rankscope "$command" "$SLOW" --format json >part.json
  jq -s 'map(del(.. | .age_s?, .newest_age_s?, .oldest_age_s?))' report.json part.json >both.json
  # shellcheck disable=SC2016
  expect_json both.json '. as [$all, $part] | [$part | paths(scalars) | . as $p | ($all | getpath($p)) == ($part | getpath($p))]
    | length > 50 and all'
done

step "the report is about a screen, whatever the size"
for run in "$SLOW" "$HUNG" "$LARGE"; do
  rankscope report "$run" >brief
  (($(wc -l <brief) <= 66)) || fail "too long:"$'\n'"$(<brief)"
  expect_no_text brief ' $'
done
expect_text brief '^ +77 +node1 .*#.* busiest$'
expect_text brief "^ +$(rankscope balance "$LARGE" --format json | jq .balance.fastest_rank) +node.* least busy$"
expect_text brief '^ +Fix +Divide the work'
expect_text brief '^Software topology: .*Time is CPU time$'
expect_equal "$(grep -c '^  MPI_' brief)" 3
expect_text brief 'rank 77, did more work'
expect_text brief 'PAPI_L3_TCM was not counted: Event does not exist'
expect_text brief 'Hybrid efficiency 0\.[0-9]+ = MPI'
rankscope report "$LARGE" --expand 'Topology, calls' >expanded
expect_equal "$(grep -c '^ *Process [0-9]' expanded)" 4000
expect_text expanded MPI_Comm_split
expect_equal "$(rankscope balance "$LARGE" --all | grep -Ec '^ +[0-9]+ +node[0-9]+ .*#')" 4000

step "topology"
rankscope topology "$SLOW" >tree
expect_text tree '^  Processes per node +2$'
expect_text tree '^  Threads +8 \(4 main, 4 MPI helper\)'
expect_text tree '^ +Thread 10001 +0\.[0-9]{2} +60\.00 +0\.10 +0\.00 +0 +MPI helper +progress$'
expect_equal "$(rankscope topology "$SLOW" --depth node | grep -Ec '^ +(Node|Process|Thread) ')" 2

step "every row of a CSV has the header's fields"
while read -r -u 3 rows command flags; do
  # shellcheck disable=SC2086
  rankscope "$command" "$SLOW" --format csv $flags >table.csv
  expect_equal "$command $flags $(($(wc -l <table.csv) - 1))" "$command $flags $rows"
  expect_equal "$(sed 's/"[^"]*"//g' table.csv | awk -F, '{ print NF }' | uniq | wc -l)" 1
done 3<<'END'
4 balance
2 balance --table nodes
12 balance --table calls
48 balance --table timeline
8 topology
4 status
END
rankscope balance "$LARGE" --format csv --table counters >table.csv
expect_text table.csv '^77,node1,[0-9]+,[0-9]+,openmp,PAPI_TOT_INS,[0-9]+$'

step "balance --min"
expect_status 0 rankscope balance "$SLOW" --min 0.7
expect_status 1 rankscope balance "$SLOW" --min 80% -o kept.json
expect_text "$ERR" 'load balance 0\.7[0-9]+ is below --min 0.8'
expect_json kept.json '.balance.load_balance < 0.8'
make_run --ranks 4 --missing 3 missing.db
expect_status 1 rankscope balance missing.db --min 0.1
expect_text "$ERR" 'unknown: some ranks left no times'
expect_text "$OUT" 'covers only 3 of 4 ranks'
cp "$SLOW" short.db
sqlite3 short.db "UPDATE processes SET end_ns = init_end_ns + 500000000, mpi_ns = 1000, poll_gap_ns = 0, slow_gap_ns = 0,
  step_ns = step_ns / 128; DELETE FROM threads; DELETE FROM calls"
expect_status 0 rankscope balance short.db --min 0.1
expect_text "$ERR" 'too short to judge'

step "report --fail-on"
make_run --ranks 4 even.db
expect_status 0 rankscope report even.db --fail-on warning
expect_text "$OUT" '^Verdict: There are no warnings\. Load balance (0\.99|1\.00)'
expect_status 0 rankscope report "$SLOW" --fail-on critical
expect_status 1 rankscope report "$SLOW" --fail-on Warning -o page.html
expect_text "$ERR" 'load-imbalance \(warning\)'
expect_text page.html '</html>'

step "an import has no balance, and no gate passes on it"
printf 'Hello world from processor a, rank %d out of 2 processors\n' 0 1 >job.out
rankscope import job.out -o imported.db
expect_status 1 rankscope report imported.db --fail-on warning
expect_text "$OUT" '^Verdict: There is too little to judge'
expect_status 1 rankscope balance imported.db --min 0 --format json
expect_text "$ERR" 'an imported run has no MPI times'
expect_json "$OUT" '[.run.elapsed_s, .balance.load_balance, (.ranks[] | .useful_s, .calls, .sent_bytes)] | all(. == null)'
for table in calls timeline counters; do # a table without rows keeps its header
  rankscope balance "$SLOW" --format csv --table $table >full.csv
  expect_equal "$(rankscope balance imported.db --format csv --table $table)" "$(grep -m 1 '^[a-z_]*,' full.csv)"
done

step "status of a hung job"
expect_status 0 rankscope status "$HUNG"
expect_text "$OUT" 'ranks 1-511 gone, last seen in MPI_Barrier for 15\.0 s'
expect_text "$OUT" 'Odd one out: rank 0, pid 10000 on node1'
expect_text "$OUT" 'of 64 GiB, climbing by'
expect_equal "$(timeout 60 rankscope status "$HUNG" --watch)" "$(<"$OUT")"
rankscope status "$HUNG" --format json >status.json
expect_json status.json '.run.state == "incomplete" and .ranks[0].in_call == "MPI_Recv" and .status.memory.climbing
  and (.status.groups | map([.rank_list, .in_call_peer, .odd])) == [["1-511", null, false], ["0", 1, true]]'

step "users' text stays text"
make_run --ranks 4 --nodes 2 --threads 2 --counters --hostile hostile.db
for words in "report --all" topology balance status "topology --format csv" "report --format json"; do
  # shellcheck disable=SC2086
  rankscope $words hostile.db >out
  iconv -f UTF-8 -t UTF-8 out >/dev/null
  expect_equal "$words $(tr -dc '\000-\011\013-\037\177' <out | wc -c)" "$words 0"
done
expect_json out '.ranks | length == 4'

step "merge joins the parts of one launch, and only those"
make_run --ranks 6 --nodes 3 --parts job.db
make_run --ranks 6 --nodes 3 --seed 2 --parts other.db
parts=(job.db.parts/*/*) others=(other.db.parts/*/*)
expect_status 0 rankscope merge "${parts[@]}" -o whole.db
expect_text "$ERR" 'wrote whole.db: 6 ranks on 3 nodes, finished'
rankscope balance whole.db --format json >whole.json
expect_json whole.json '[.ranks[].rank] == [range(6)]'
expect_status 0 rankscope merge "${parts[@]:0:2}" -o partial.db
expect_text "$ERR" 'no part holds these ranks: [024]-[135]$'
expect_status 2 rankscope merge "${parts[0]}" "${others[1]}" -o mixed.db
expect_text "$ERR" 'different launches'
[[ ! -e mixed.db ]] || fail "mixed.db was written"
