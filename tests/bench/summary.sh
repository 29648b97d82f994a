#!/usr/bin/env bash
# Times `rankscope summary` on 10,000 runs, alone and with a huge run among them. Fails if it takes 10 s or
# 200 MB, or 1 s when asked again. With other RUNS or RANKS it only measures. A run takes about 170 KB of disk.
# shellcheck source=tests/support/lib.sh
source "$(dirname "$0")/../support/lib.sh"

RUNS=${RUNS:-10000} RANKS=${RANKS:-100000} FIRST_MS=10000 AGAIN_MS=1000 TARGET_MB=200
export XDG_CACHE_HOME=$SCRATCH/cache
missed=()

# measure TITLE MOST_MS ARGUMENT...: the memory is that of the largest process.
measure() {
  command time -o used -f '%e %U %S %M' rankscope summary spool "${@:3}" -o answer
  read -r ms cpu_ms mb < <(awk '{ print int(1000 * $1), int(1000 * ($2 + $3)), int($4 * 1024 / 1e6) }' used)
  printf '%-32s %6d ms %6d ms of CPU %5d MB\n' "$1" "$ms" "$cpu_ms" "$mb"
  ((RUNS != 10000 || RANKS != 100000 || (ms < $2 && mb < TARGET_MB))) || missed+=("$1;")
}

# both TITLE RUNS
both() {
  rm -rf "$XDG_CACHE_HOME"
  measure "$1" "$FIRST_MS" --format json
  expect_json answer ".runs == $2 and .skipped == 0"
  measure "  again" "$AGAIN_MS"
}

"$BUILD/tests/make_spool" spool "$RUNS" 200
both "$RUNS runs" "$RUNS"
measure "  again, by job as CSV" "$AGAIN_MS" --by job --format csv
measure "  again, as a page" "$AGAIN_MS" --format html
echo "The page has $(($(stat -c %s answer) / 1000)) KB, and the cache $(du -sm "$XDG_CACHE_HOME" | cut -f 1) MB."
"$BUILD/tests/make_run" --ranks "$RANKS" --slow 5 --samples --sites spool/huge.db
both "with one of $RANKS ranks" $((RUNS + 1))
((${#missed[@]} == 0)) || fail "over the target: ${missed[*]}"
