#!/usr/bin/env bash
# What the collector costs a job under Open MPI, with all default recording on.
# Arguments are other tools' preload libraries, to be measured beside it.
tools=()
for tool in "$@"; do tools+=("$(realpath "$tool")"); done
# shellcheck source=tests/support/launch.sh
source "$(dirname "$0")/../support/launch.sh"
# shellcheck source=tests/bench/paired.sh
source "$SOURCE/tests/bench/paired.sh"

cost=$SCRATCH/cost
mpicc.openmpi -O2 -fopenmp -D_GNU_SOURCE -I"$SOURCE" "$SOURCE/tests/bench/cost.c" -o "$cost"

figures() {
  "$@" 2>/dev/null | sed -n 's/^cost //p'
}

mean_kib() {
  figures "$@" | awk '{ resident += $1; mapped += $2 } END { print resident / NR, mapped / NR }'
}

empty_bare() { bare openmpi 2 "$cost" empty; }
empty_preloaded() { launch openmpi 2 "$cost" empty; }
other_bare() { env A=1 /bin/true; }
other_preloaded() { env LD_PRELOAD="$PRELOAD" /bin/true; }

# added_memory TITLE RANKS CALLS
added_memory() {
  echo "$(mean_kib bare openmpi "$2" "$cost" memory "$3") $(mean_kib launch openmpi "$2" "$cost" memory "$3")" |
    awk -v title="$1" '{ printf "%-34s %+7.2f MiB per rank, and %+.0f MiB of address space\n", title, ($3 - $1) / 1024, ($4 - $2) / 1024 }'
}

for PRELOAD in "$COLLECTOR" "${tools[@]}"; do
  step "$(basename "$PRELOAD")"
  figures launch openmpi 1 "$cost" calls | awk '$1 == "floor" { floor = $3; printf "%-34s %7.1f ns\n", "two counter reads", floor; next }
    { printf "%-34s %+7.1f ns, %.2f of that floor (bare %.1f ns)\n", $1, $3, $3 / floor, $2 }'
  figures launch openmpi 2 "$cost" pingpong |
    awk '{ printf "%-34s %7.2f x (bare %.0f ns)\n", "8-byte ping-pong", ($2 + $3) / $2, $2 }'
  paired 21 empty_bare empty_preloaded |
    awk '{ printf "%-34s %7.2f x, %+.0f ms (bare %.0f ms)\n", "empty job", $3, $2, $1 }'
  added_memory "peak memory, 2 ranks" 2 1
done

PRELOAD=$COLLECTOR
step "libcollect.so alone"
added_memory "peak memory, 100 million calls" 2 100000000
OMP_WAIT_POLICY=active OMP_PROC_BIND=true figures launch openmpi 1 --bind-to none "$cost" openmp |
  awk '{ printf "%-34s %+7.1f ns (bare %.0f ns)\n", "OpenMP region of 2 threads", $3, $2 }'
paired 501 other_bare other_preloaded | awk '{ printf "%-34s %+7.2f ms\n", "a process that is not MPI", $2 }'

# show_monitor TITLE RANKS
show_monitor() {
  figures launch openmpi "$2" "$cost" background 40 | awk -v title="monitor, $1" -v ranks="$2" '{
    printf "%-34s %7.1f MiB; %.0f ms to the end of the first second, then %.3f%% and %.3f%% of a core per rank in two spans of 20 s\n",
      title, $4 / 1024, $1, ($2 - $1) / 200 / ranks, ($3 - $2) / 200 / ranks }'
}
for ranks in 1 2 8 64; do
  show_monitor "$ranks ranks" $ranks
done
RANKSCOPE_EVENTS=perf::TASK-CLOCK show_monitor "2 ranks with PAPI" 2
