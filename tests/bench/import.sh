#!/usr/bin/env bash
# Times `rankscope import` on shuffled xthi output. Fails if ten times the ranks cost over twelve times the time.
# shellcheck source=tests/support/lib.sh
source "$(dirname "$0")/../support/lib.sh"

# import_ms RANKS: processor time, the best of three.
import_ms() {
  local TIMEFORMAT='%U %S'
  awk -v ranks="$1" 'BEGIN {
    for (i = 0; i < ranks; i++) {
      rank = i * 7919 % ranks
      printf "Hello from rank %d, thread 0, on nid%06d. (core affinity = %d)\n", rank, rank / 100, rank % 100
    }
  }' >job.log
  for _ in 1 2 3; do
    { time rankscope import job.log -o job.db 2>/dev/null; } 2>&1
    rm job.db
  done | awk '{ print int(1000 * ($1 + $2)) }' | sort -n | sed -n 1p
}

small=$(import_ms 100000) large=$(import_ms 1000000)
echo "import: 100,000 ranks in $small ms, 1,000,000 in $large ms"
((large <= 12 * small)) || fail "the time grows faster than the job"
