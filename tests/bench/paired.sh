# shellcheck shell=bash
# Sourced by benchmarks that time whole commands, after launch.sh.

# paired ROUNDS A B: runs the two functions in turns, and prints the medians of A in ms, B - A in ms, and B / A,
# and then the 95% interval of that last median.
paired() {
  local round order step start
  declare -A took
  for ((round = 0; round < $1; round++)); do
    order=("$2" "$3")
    ((round % 2)) || order=("$3" "$2")
    for step in "${order[@]}"; do
      start=${EPOCHREALTIME/[.,]/}
      "$step" >"$OUT" 2>&1 || fail "$step: $(tail "$OUT")"
      took[$step]=$((${EPOCHREALTIME/[.,]/} - start))
    done
    echo "[${took[$2]}, ${took[$3]}]"
  done | jq -rs 'def median: sort | .[length / 2 | floor];
    def interval: sort | ([length / 2 - (length | sqrt) | floor, 0] | max) as $k | "\(.[$k]) \(.[-1 - $k])";
    "\(map(.[0] / 1000) | median) \(map((.[1] - .[0]) / 1000) | median) \(map(.[1] / .[0]) | median) \(map(.[1] / .[0]) | interval)"'
}
