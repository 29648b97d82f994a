#!/usr/bin/env bash
# A large run is read in other ways than a small one, and gives the same answers.
# shellcheck source=tests/support/lib.sh
source "$(dirname "$0")/../support/lib.sh"

make_run() {
  "$BUILD/tests/make_run" "$@"
}

# What counts as large is a file's size, and bytes after its last page mean nothing.
enlarge() {
  truncate -s 8M "$@"
}

# answer ARGUMENT...: what a command prints, less what depends on the time of day.
answer() {
  timeout -k 5 120 rankscope "$@" | sed -E 's/("[a-z_]*age_s": *)[0-9.e+]+/\1/g; s/[0-9.]+ [a-z]+ (ago|old)//'
}

answers() {
  answer report --all "$1"
  answer report --format json "$1"
  answer status --all "$1"
  answer code --format csv --table sites "$1"
}

step "rows that stay in the file"
make_run --ranks 12 --nodes 3 --threads 2 --slow 7 --samples --sites --counters --cyclic hybrid.db
make_run --ranks 6 --nodes 2 --hung --missing 4 --samples --sites hung.db
cp "$SOURCE/tests/data/format-1.db" .
for run in *.db; do
  answers "$run" >small
  enlarge "$run"
  answers "$run" | diff small - || fail "$run reads differently when it is large"
done
expect_status 0 rankscope report hybrid.db -o page.html
expect_status 0 rankscope export hybrid.db -o trace.json

step "damage among them is refused before anything is printed, by the commands that need them"
while IFS='|' read -r change cause; do
  make_run --ranks 4 --samples --sites run.db
  sqlite3 run.db "$change"
  enlarge run.db
  expect_status 2 rankscope report run.db
  expect_text "$ERR" "run.db: damaged run: .*$cause"
  expect_no_text "$OUT" .
  [[ $change == *processes* ]] || expect_status 0 rankscope status run.db
  rm run.db
done <<'END'
UPDATE calls SET call = 99 WHERE rowid = 30|table calls, row 30: bad value of call
UPDATE calls SET process = 4 WHERE rowid = 48|bad value of process
UPDATE calls SET process = 0 WHERE rowid = 30|bad value of process
UPDATE path_times SET time_ns = -1 WHERE process = 3|bad value of time_ns
UPDATE profiles SET times = '[1]' WHERE process = 2|a profile is malformed
UPDATE processes SET memory_kib = '[1,2]' WHERE rank = 3|a timeline is malformed
UPDATE processes SET useful_permille = replace(useful_permille, ']', 'x]') WHERE rank = 3|bad value of useful_permille
END

step "a run that sqlite3 has rewritten"
make_run --ranks 30 --nodes 3 --slow 2 --samples --sites made.db
sqlite3 made.db "DELETE FROM calls WHERE process = 1 AND call = 3" # leaves a gap among the rows
cp made.db run.db
answer report --format json run.db >plain
while read -r change; do
  cp made.db run.db
  sqlite3 run.db "$change" >/dev/null
  enlarge run.db
  answer report --format json run.db | diff plain - || fail "the answers changed after: $change"
done <<'END'
SELECT 1
CREATE INDEX by_call ON calls(call); ALTER TABLE processes ADD COLUMN note DEFAULT 'a, (b'; ANALYZE
CREATE TABLE t AS SELECT * FROM calls; DROP TABLE calls; CREATE TABLE "Calls"([bytes], /* , */ "time_ns", x DECIMAL(9,2), count, CALL, process); INSERT INTO calls SELECT bytes, time_ns, 1.5, count, call, process FROM t
END
rm run.db
{ sqlite3 made.db .dump && echo "PRAGMA application_id = 0x524B5350; PRAGMA user_version = 2"; } | sqlite3 run.db
answer report --format json run.db | diff plain - || fail "the answers changed after a dump and a reload"

step "a merge that fetches rows from the parts as it writes"
make_run --ranks 12 --nodes 3 --threads 2 --samples --sites --counters --cyclic --parts run.db
parts=(run.db.parts/*/*)
# The nodes number their calls and places for themselves.
sqlite3 "${parts[1]}" "UPDATE call_names SET name = 'MPI_Other' WHERE id = 0; UPDATE code_places SET address = address + 1 WHERE id < 5;
  UPDATE code_places SET function = NULL WHERE id = 20"
expect_status 0 rankscope merge run.db.parts -o small.db
enlarge "${parts[@]}"
expect_status 0 rankscope merge run.db.parts -o large.db
diff <(sqlite3 small.db .dump) <(sqlite3 large.db .dump) || fail "the merged runs differ"

step "the first command merges the parts of over 16,384 ranks"
shape=(--ranks 16400 --nodes 260 --slow 9 --cyclic)
make_run "${shape[@]}" whole.db
make_run "${shape[@]}" --parts run.db
answer report run.db >merged
[[ -f run.db && ! -e run.db.parts ]] || fail "the parts were not merged"
answer report whole.db | diff - merged || fail "the merged run differs"
expect_equal "$(sqlite3 run.db "PRAGMA quick_check; SELECT count(*), sum(count) FROM calls")" "ok"$'\n'"196800|$((16400 * 28264))"

step "many parts stay while their job runs, and are merged once it is known to be over"
make_run --ranks 64 --nodes 64 --running --parts run.db
expect_status 0 rankscope status run.db
expect_text "$OUT" "64 ranks on 64 nodes, .* running"
[[ ! -e run.db ]] || fail "a running job was merged"
parts=(run.db.parts/*/*)
sqlite3 "${parts[0]}" "UPDATE launch SET launcher_status = 1"
expect_status 0 rankscope status run.db
expect_text "$OUT" "ranks 0-63 gone"
[[ ! -e run.db.parts ]] || fail "the parts were not merged"
expect_equal "$(sqlite3 run.db "SELECT count(*) FROM calls")" 768
