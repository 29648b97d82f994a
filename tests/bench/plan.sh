#!/usr/bin/env bash
# Times `rankscope plan` on unequal hosts under every policy, and fails if 10,000 take a second or more.
# A limit on the processes leaves half the room free, so the solver has the most to choose from.
# shellcheck source=tests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"

TARGET_MS=1000

# cluster HOSTS: 8 to 128 slots, and no two sizes alike.
cluster() {
  awk -v hosts="$1" 'BEGIN {
    print "hosts:"
    for (i = 0; i < hosts; i++)
      printf "  - {name: n%d, slots: %d, memory: %dMB, disk: %dMB}\n", i, 128 - i * 37 % 121,
        65536 + i * 7919 % 458752, 102400 + i * 104729 % 1945600
    printf "limits: {procs: %d}\n", hosts * 30
  }'
}

# plan_ms HOSTS SURPLUS_POLICY PARALLEL_POLICY HOST_CLASSES: processor time, the best of three.
plan_ms() {
  local TIMEFORMAT='%U %S'
  cluster "$1" >scenario.yaml
  cat >>scenario.yaml <<END
task:
  master: {memory: {min: 2GB, max: inf}, disk: {max: inf}}
  worker: {memory: {min: 1GB, max: inf}, disk: {min: 1GB, max: inf}}
  shared: {memory: {min: 100MB, max: 200MB}}
  global: {memory: {min: 1TB, max: 1PB}, disk: {min: 10TB, max: 10PB}}
  memory_policy: $2
  disk_policy: $2
  parallel_policy: $3
model: {host_classes: $4}
END
  for _ in 1 2 3; do
    { time rankscope plan scenario.yaml --format json >plan.json; } 2>>times.txt
  done
  expect_json plan.json ".procs == $1 * 30"
  awk '{ print int(1000 * ($1 + $2)) }' times.txt | sort -n | sed -n 1p
  rm times.txt
}

slowest=0
printf '%-14s %-11s %-13s %s\n' surplus parallel host_classes '10,000 hosts'
for surplus in worker-first master-first global-first balanced; do
  for parallel in horizontal vertical; do
    for classes in true false; do
      ms=$(plan_ms 10000 $surplus $parallel $classes)
      printf '%-14s %-11s %-13s %d ms\n' $surplus $parallel $classes "$ms"
      slowest=$((ms > slowest ? ms : slowest))
    done
  done
done
echo "slowest: $slowest ms (target: under $TARGET_MS)"
echo "100,000 hosts, balanced, horizontal, no classes: $(plan_ms 100000 balanced horizontal false) ms"
((slowest < TARGET_MS)) || fail "10,000 hosts took $slowest ms"
