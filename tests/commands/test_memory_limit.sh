#!/usr/bin/env bash
# A good run that does not fit in memory is never called damaged, nor reported from the parts that did fit.
# shellcheck source=tests/support/lib.sh
source "$(dirname "$0")/../support/lib.sh"

limited() {
  (ulimit -v "$1" && exec timeout -k 5 60 rankscope "${@:2}")
}

limited 1000000 --version >/dev/null 2>&1 || skip "a sanitized build cannot run under ulimit -v"
"$BUILD/tests/make_run" --ranks 4000 file.db
"$BUILD/tests/make_run" --ranks 4000 --running --parts parts.db

floor_kib=4000
until limited $floor_kib --version >/dev/null 2>&1; do ((floor_kib += 500)); done

for run in file.db parts.db; do
  refusals=0
  for ((kib = floor_kib + 500; ; kib += 500)); do
    status=0
    limited $kib status $run --format csv >"$OUT" 2>"$ERR" || status=$?
    ((status != 0)) || break
    expect_equal $status 2
    expect_text "$ERR" "out of memory"
    expect_no_text "$ERR" "damaged|left out"
    ((++refusals < 200)) || fail "$run does not open in $kib KiB"
  done
  ((refusals > 2)) || fail "the limit stopped $run only $refusals times"
  expect_no_text "$ERR" .
  expect_equal "$(wc -l <"$OUT")" 4001
done
