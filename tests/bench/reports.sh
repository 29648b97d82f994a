#!/usr/bin/env bash
# Times each command on a run of 100,000 ranks on 1,000 nodes. Fails if a report takes 2 s or 500 MB.
# With RANKS=1000000 it only measures.
# shellcheck source=tests/support/lib.sh
source "$(dirname "$0")/../support/lib.sh"

RANKS=${RANKS:-100000} TARGET_MS=2000 TARGET_MB=500

# measure ARGUMENT...: the best of three, as "MILLISECONDS MEGABYTES".
measure() {
  for _ in 1 2 3; do
    command time -f '%e %M' rankscope "$@" run.db 2>&1 >/dev/null
  done | awk '{ print int(1000 * $1), int($2 * 1024 / 1e6) }' | sort -n | sed -n 1p
}

"$BUILD/tests/make_run" --ranks "$RANKS" --slow 5 --samples --sites run.db
echo "$RANKS ranks, a file of $(($(stat -c %s run.db) / 1000000)) MB"
missed=()
for words in report "report --format json" "report --format html" balance status topology "topology --format csv"; do
  # shellcheck disable=SC2086
  result=$(measure $words)
  read -r ms mb <<<"$result"
  printf '%-24s %6d ms %5d MB\n' "$words" "$ms" "$mb"
  if [[ $words == report* ]] && ((RANKS <= 100000 && (ms >= TARGET_MS || mb >= TARGET_MB))); then
    missed+=("$words;")
  fi
done
((${#missed[@]} == 0)) || fail "over $TARGET_MS ms or $TARGET_MB MB: ${missed[*]}"
