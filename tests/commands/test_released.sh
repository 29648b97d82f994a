#!/usr/bin/env bash
# What is released keeps working: stored runs and parts, commands, flags, JSON keys, CSV columns and views.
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

step "the comparison passes additions, and nothing else"
losses() {
  jq -nr --argjson was "$1" --argjson now "$2" '{$was, $now}' | jq -rf "$SOURCE/tests/support/losses.jq"
}
expect_equal "$(losses '{"a": [1], "fix": "x", "header": ["h"]}' '{"a": [1], "b": 2, "fix": "y", "header": ["h", "i"]}')" ""
expect_equal "$(losses '{"a": null}' '{}')" ".a is gone"
expect_equal "$(losses '{"a": null}' '{"a": 0}')" ".a: was null, is 0"
expect_equal "$(losses '{"a": [{"b": 0.5}]}' '{"a": [{"b": 0.51}]}')" ".a[0].b: was 0.5, is 0.51"
expect_equal "$(losses '{"header": ["h"]}' '{"header": ["i", "h"]}')" '.header[0]: was "h", is "i"'
expect_equal "$(losses '{"findings": [{"id": "a"}]}' '{"findings": [{"id": "b"}]}')" ".findings[].a is gone"

step "today's answers hold all of the released ones"
cp -r "$SOURCE"/tests/data/{format-1.db,released/{generated.db,killed.db.parts},import/*} "$SOURCE"/samples/scenarios/*.yaml .
if [[ ! -e $COLLECTOR ]]; then # a sanitizer build has none, and `run` needs one
  install -D "$BUILD/bin/rankscope" prefix/bin/rankscope
  mkdir prefix/lib && cc -shared -x c /dev/null -o prefix/lib/libcollect.so
  PATH=$PWD/prefix/bin:$PATH
fi
ANSWERS=$SOURCE/tests/data/released/answers.jsonl
jq -r .ask "$ANSWERS" | while read -ra words; do "$SOURCE/tests/support/ask" "${words[@]}"; done >today
expect_equal "$(wc -l <today)" "$(wc -l <"$ANSWERS")"
jq -c --slurpfile today today -n '[inputs] | to_entries[] | {was: {(.value.ask): .value.answer}, now: {(.value.ask): $today[.key]}}' \
  "$ANSWERS" | jq -rf "$SOURCE/tests/support/losses.jq" >lost
expect_equal "$(head -n 40 lost)" ""
cmp format-1.db "$SOURCE/tests/data/format-1.db" || fail "reading changed the file"
