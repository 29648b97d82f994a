#!/usr/bin/env bash
# A run recorded in each released format opens, whole, with every command, and keeps its views.
# shellcheck source=tests/support/lib.sh
source "$(dirname "$0")/../support/lib.sh"

step "format 1: four ranks of two threads on two hosts; thread t of rank r slept for (r + 1)(t + 1) / 4 s"
cp "$SOURCE/tests/data/format-1.db" run.db
for command in report topology balance placement resources status; do
  expect_status 0 rankscope $command run.db
done
expect_status 0 rankscope report run.db -o page.html
expect_status 0 rankscope report run.db -o report.json
expect_json report.json '.run | .state == "finished" and .ranks == 4 and .nodes == 2'
expect_json report.json '(.balance.load_balance | near(0.625; 0.01)) and (.balance.openmp_load_balance | near(0.75; 0.01))'
expect_json report.json '[.ranks[].sent_bytes] == [{"1": 80000}, {"2": 80000}, {"3": 80000}, {"0": 80000}]'
expect_json report.json '[.ranks[].threads[]] | length == 16 and .[0].counters["perf::TASK-CLOCK"] == 883892987'
cmp run.db "$SOURCE/tests/data/format-1.db" || fail "reading changed the file"

# What is written today must hold all of it, under the same views.
expect_status 0 rankscope merge run.db -o today.db
for view in v_ranks v_threads v_calls v_traffic v_counters v_timeline v_balance; do
  columns=$(sqlite3 run.db "SELECT group_concat(name) FROM pragma_table_info('$view')")
  sqlite3 run.db "SELECT $columns FROM $view" | sort >released
  [[ -s released ]] || fail "$view is empty"
  sqlite3 today.db "SELECT $columns FROM $view" | sort | diff released - || fail "$view changed"
done
