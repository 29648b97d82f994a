#!/usr/bin/env bash
# unit/test_compare.c checks the arithmetic; this checks what each format shows of it.
# shellcheck source=tests/support/lib.sh
source "$(dirname "$0")/../support/lib.sh"

"$BUILD/tests/make_run" --ranks 4 --nodes 2 --slow 1 --cyclic before.db
"$BUILD/tests/make_run" --ranks 4 --nodes 2 after.db
"$BUILD/tests/make_run" --ranks 8 --nodes 2 --hung --hostile hung.db

echo "== before and after"
expect_status 0 rankscope compare before.db after.db
expect_text "$OUT" "gone +load-imbalance"
expect_text "$OUT" "Pattern +cyclic +block"
expect_no_text "$OUT" "Scaling|Take care|^ +Nodes"
expect_status 0 rankscope compare before.db after.db --all
expect_text "$OUT" "Nodes +2 +2"
expect_status 0 rankscope compare before.db after.db --format json
expect_json "$OUT" '.scaling == null and .caveats == [] and (.runs | map(.path)) == ["before.db", "after.db"]'
expect_json "$OUT" '.findings[] | select(.id == "load-imbalance") | .fate == "gone" and .severities[1] == null'
expect_json "$OUT" ".figures[] | select(.key == \"load_balance\") | .values[0] == $(rankscope balance before.db --format json | jq .balance.load_balance)"
expect_status 0 rankscope compare before.db after.db -o page.html
expect_text page.html "load-imbalance"

"$BUILD/tests/make_run" --ranks 4 --nodes 2 --seconds 45 faster.db
expect_status 0 rankscope compare after.db faster.db
expect_text "$OUT" "Elapsed +60.0 s +45.0 s +-25%$"

echo "== a run that hung starts no study"
expect_status 0 rankscope compare after.db hung.db
expect_text "$OUT" "hung.db is incomplete"
expect_text "$OUT" "commands differ"
expect_text "$OUT" "cannot be compared, as hung.db is incomplete"
expect_no_text "$OUT" "Scaling|Speed-up"
expect_no_text "$OUT" $'\033'
expect_status 0 rankscope compare after.db hung.db --format json
expect_json "$OUT" '(.scaling | map(.speedup)) == [1, null] and all(.figures[]; .changes[1] == null)'

echo "== bad usage"
expect_status 2 rankscope compare after.db
expect_status 2 rankscope compare after.db missing.db -o never.txt
expect_text "$ERR" "missing.db"
[[ ! -e never.txt ]] || fail "a failed comparison left a file"

echo "== a finding says whose figures it quotes, and a large change is a factor"
"$BUILD/tests/make_run" --ranks 4 --nodes 2 --slow 1 --seconds 206400 longer.db
expect_status 0 rankscope compare before.db longer.db
expect_text "$OUT" "still +load-imbalance: .*the figures are those of #2"
expect_text "$OUT" "Elapsed +60.0 s +57.3 h +3440x$"

echo "== runs are named by the part of their paths that differs"
mkdir -p runs/{a,ab}
cp after.db runs/a/run.db && cp faster.db runs/ab/run.db
expect_status 0 rankscope compare runs/{a,ab}/run.db --format json
expect_json "$OUT" '.verdict.headline == "ab/run.db ran 1.33 times as fast as a/run.db." and .runs[0].path == "runs/a/run.db"'
