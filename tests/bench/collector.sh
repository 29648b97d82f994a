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
  figures "$@" | awk '{ sum += $1 } END { print int(sum / NR) }'
}

empty_bare() { bare openmpi 2 "$cost" empty; }
empty_preloaded() { launch openmpi 2 "$cost" empty; }
other_bare() { env A=1 /bin/true; }
other_preloaded() { env LD_PRELOAD="$PRELOAD" /bin/true; }

# added_memory TITLE RANKS CALLS
added_memory() {
  echo "$(mean_kib bare openmpi "$2" "$cost" memory "$3") $(mean_kib launch openmpi "$2" "$cost" memory "$3")" |
    awk -v title="$1" '{ printf "%-34s %+7.1f MiB a rank\n", title, ($2 - $1) / 1024 }'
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
RANKSCOPE_EVENTS=perf::TASK-CLOCK added_memory "peak memory with PAPI, 2 ranks" 2 1
RANKSCOPE_EVENTS=perf::TASK-CLOCK added_memory "peak memory with PAPI, 16 ranks" 16 1
OMP_WAIT_POLICY=active OMP_PROC_BIND=true figures launch openmpi 1 --bind-to none "$cost" openmp |
  awk '{ printf "%-34s %+7.1f ns (bare %.0f ns)\n", "OpenMP region of 2 threads", $3, $2 }'
paired 501 other_bare other_preloaded | awk '{ printf "%-34s %+7.2f ms\n", "a process that is not MPI", $2 }'

show_background() {
  awk -v title="background, $1" '{ first += $1; second += $2 }
    END { printf "%-34s %7.3f%% of a core a rank in the first 20 s, %.3f%% in the next\n", title, first / NR, second / NR }'
}
for ranks in 2 8 64; do
  figures launch openmpi $ranks "$cost" background 40 | show_background "$ranks ranks"
done
need_cluster
figures env -u OMPI_MCA_oob_tcp_if_include "$MINICLUSTER" 16 mpirun.openmpi --host "$(seq -s, -f node%g:2 16)" \
  -x LD_PRELOAD="$COLLECTOR" "$cost" background 40 | show_background "16 hosts of 2 ranks"
