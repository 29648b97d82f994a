#!/usr/bin/env bash
# Times each command on a run of 100,000 ranks on 1,000 nodes, or of RANKS. Fails if one misses its target, or
# if the text report costs over twelve times that of a tenth of the ranks.
# TABLES holds make_run's flags for the optional tables; by default it has them all.
# shellcheck source=tests/support/lib.sh
source "$(dirname "$0")/../support/lib.sh"

RANKS=${RANKS:-100000} MOST_GROWTH=12
read -ra tables <<<"${TABLES---samples --sites}"

# By ranks and command: milliseconds and megabytes.
declare -A TARGETS=(
  ["100000 report"]="2000 500"
  ["100000 report --format json"]="2000 500"
  ["100000 report --format html"]="2000 500"
  ["1000000 report"]="5000 600"
  ["1000000 status"]="2000 999999"
)

# measure RANKS WORDS: the best of three, as "MILLISECONDS MEGABYTES CPU_MILLISECONDS".
measure() {
  for _ in 1 2 3; do
    # shellcheck disable=SC2086
    command time -f '%e %M %U %S' rankscope $2 "$1.db" 2>&1 >/dev/null
  done | awk '{ print int(1000 * $1), int($2 * 1024 / 1e6), int(1000 * ($3 + $4)) }' | sort -n | sed -n 1p
}

for ranks in $((RANKS / 10)) "$RANKS"; do
  "$BUILD/tests/make_run" --ranks "$ranks" --slow 5 "${tables[@]}" "$ranks.db"
done
echo "$RANKS ranks, a file of $(($(stat -c %s "$RANKS.db") / 1000000)) MB"
missed=()
for words in report "report --format json" "report --format html" balance status topology "topology --format csv"; do
  result=$(measure "$RANKS" "$words")
  read -r ms mb cpu_ms <<<"$result"
  printf '%-24s %6d ms %5d MB %6d ms of CPU\n' "$words" "$ms" "$mb" "$cpu_ms"
  read -r most_ms most_mb <<<"${TARGETS["$RANKS $words"]:-$ms $mb}"
  ((ms <= most_ms && mb <= most_mb)) || missed+=("$words is over $most_ms ms or $most_mb MB;")
  [[ $words != report ]] || report_ms=$ms report_mb=$mb
done

result=$(measure $((RANKS / 10)) report)
read -r ms mb _ <<<"$result"
printf '%-24s %6d ms %5d MB\n' "report of a tenth" "$ms" "$mb"
((report_ms <= MOST_GROWTH * ms && report_mb <= MOST_GROWTH * mb)) || missed+=("it grows over $MOST_GROWTH times;")
((${#missed[@]} == 0)) || fail "${missed[*]}"
