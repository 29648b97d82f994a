#!/usr/bin/env bash
# The manual keeps its word: every JSON key is in it, and its SQL recipes give the report's answers.
# shellcheck source=tests/support/lib.sh
source "$(dirname "$0")/../support/lib.sh"
PATH=$BUILD/tests:$PATH

step "every key of the report is documented"
make_run --ranks 8 --nodes 2 --threads 2 --slow 2 --counters --samples --sites --slurm --badly-bound run.db
rankscope report run.db --format json >report.json
# Keys below these are data: variables, events, calls, ranks and hosts.
jq -r 'del(.run.settings[], .ranks[].threads[].counters[], .ranks[].sent_bytes[], .resources.model.procs_per_host[]?)
  | .ranks[].calls |= [.[]] | [paths[] | strings] | unique[]' report.json >keys
(($(wc -l <keys) > 100)) || fail "too few keys: $(<keys)"
cat "$SOURCE"/docs/*.md >manual
expect_equal "$(while read -r key; do grep -Eq "[\`.]${key}[\`.[]" manual || echo "$key"; done <keys)" ""

step "the SQL recipes"
make_run --ranks 4 --nodes 2 --slow 2 run.db
rankscope report run.db --format json >report.json
awk '/^```sql/ { file = "recipe" ++n; next } /^```/ { file = "" } file { print >file }' "$SOURCE/docs/scripting.md"
expect_equal "$(echo recipe*)" "recipe1 recipe2 recipe3 recipe4 recipe5"

# agrees RECIPE FILTER: the recipe's rows are .rows, beside the report's members.
agrees() {
  sqlite3 -readonly -json run.db <"$1" | jq -s '.[0] + {rows: .[1]}' report.json - >both.json
  expect_json both.json "$2"
}
agrees recipe1 '.rows[0].rank == .balance.slowest_rank'
agrees recipe2 '(.rows[0] | [.name, .calls]) == (.balance.calls[0] | [.name, .count])'
agrees recipe3 '([.rows[].bytes] | add) == ([.ranks[].sent_bytes[]] | add)'
agrees recipe4 '.rows[0].cpu_wait_s == ([.ranks[].threads[].cpu_wait_s] | max)'
agrees recipe5 '.rows[5].load_balance - .balance.timeline.steps[5].load_balance | near(0; 0.005)'
