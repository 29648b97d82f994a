#!/usr/bin/env bash
# A rank holds nothing of ours but memory, so programs that leave a guest no room run as they do bare.
# shellcheck source=tests/support/launch.sh
source "$(dirname "$0")/../support/launch.sh"
need_command mpirun.openmpi mpirun.mpich
export UCX_TLS=self UCX_LOG_LEVEL=fatal
limits=$(program mpich limits)
limits_of_open_mpi=$(program openmpi limits)
export OMPI_MCA_ess_singleton_isolated=1

# same_alone SETUP COMMAND...: without a launcher, after the shell has run SETUP.
same_alone() {
  local setup=$1
  shift
  expect_status 0 timeout -k 5 60 bash -c "$setup; exec \"\$@\"" bare "$@"
  cp "$OUT" "$SCRATCH/bare"
  expect_status 0 timeout -k 5 60 bash -c "$setup; LD_PRELOAD=$COLLECTOR exec \"\$@\"" preloaded "$@"
  diff "$SCRATCH/bare" "$OUT" || fail "the output changed"
}

expect_recorded() {
  expect_no_text "$ERR" "^rankscope"
  rm -f ./*.txt
  expect_one_run
  expect_equal "$(sql "SELECT ending, count FROM v_ranks, v_calls WHERE name = 'MPI_Barrier'")" "finalized|${1:-1}"
}

for how in footprint "footprint reaper" "footprint ignores-children" no-descriptors _exit destructor; do
  step "$how"
  # shellcheck disable=SC2086
  same_alone : "$limits" $how
  expect_recorded
done

step "fork among threads, without MPI and with it"
same_alone : "$limits" fork-early
expect_equal "$(ls -A)" ""
same_alone : "$limits_of_open_mpi" fork
expect_recorded

step "the thread that started MPI ends first"
same_alone : "$limits_of_open_mpi" main-exits
expect_recorded 2

step "it closes every descriptor, and a file of its own takes the place of stderr"
same_alone : "$limits" closefrom
expect_equal "$(cat out?.txt | uniq -c | xargs)" "8 data"
expect_recorded
RANKSCOPE_OUTPUT=$PWD/doomed/run.db same_alone "mkdir -p doomed; (until [[ -e out7.txt ]]; do sleep 0.01; done; rm -r doomed) & rm -f out?.txt" \
  "$limits" closefrom
expect_equal "$(cat out?.txt | uniq -c | xargs)" "8 data"

step "large thread-local data"
same_alone "ulimit -s unlimited" "$(program mpich limits -DTLS_KIB=1500)"
expect_recorded

for limit in "-v 1000000" "-n 16"; do
  step "ulimit $limit"
  same_alone "ulimit $limit" "$limits" malloc
  expect_recorded
done

step "few processes"
same_alone "ulimit -u 100" "$limits"
expect_one_line "ulimit -u"

step "a call from another stack, while one is open"
same_alone : "$limits_of_open_mpi" stacks
expect_recorded 2
expect_equal "$(sql "SELECT useful_s > 0.29 AND mpi_s < 0.1 FROM v_ranks")" 1

step "a program under AddressSanitizer"
ASAN_OPTIONS=detect_leaks=0 same_alone : "$(program mpich limits -fsanitize=address)"
expect_recorded

step "probes by weak symbol and dlsym, in programs and plug-ins with and without MPI"
lookups=$SOURCE/tests/programs/lookups.c
cc -D_GNU_SOURCE -rdynamic "$lookups" -o plain
cc -D_GNU_SOURCE -DPLUGIN -shared -fPIC -Wl,-z,now,--hash-style=sysv "$lookups" -o plain.so
same_alone : ./plain ./plain.so
expect_text "$OUT" "^weak: 0 0 0 0 0"
for mpi in openmpi mpich; do
  "mpicc.$mpi" -D_GNU_SOURCE -Wl,--no-as-needed "$lookups" -o $mpi
  "mpicc.$mpi" -D_GNU_SOURCE -DPLUGIN -shared -fPIC -Wl,--no-as-needed,-Bsymbolic "$lookups" -o $mpi.so
  same_alone : ./plain ./$mpi.so
  expect_text "$OUT" "^weak: 1 "
done
same_alone : ./mpich ./plain.so
expect_text "$OUT" "^weak: 1 1 1 1 0"

if command -v valgrind >/dev/null; then
  step "valgrind finds no error of ours"
  cc -DLIBRARY -shared -fPIC "$SOURCE/tests/programs/stub_job.c" -o "$SCRATCH/libstub.so"
  cc -D_GNU_SOURCE "$SOURCE/tests/programs/stub_job.c" "$SCRATCH/libstub.so" -o "$SCRATCH/stub_job"
  truncate -s 4096 "$SCRATCH/counts"
  PMI_RANK=0 PMI_SIZE=1 same_alone "exec <>$SCRATCH/counts" valgrind -q --error-exitcode=9 --leak-check=full "$SCRATCH/stub_job" 0 1 0
  expect_recorded
fi

((EUID == 0)) || skip "the rest passed, but setuid and pid namespaces need root"
step "it gives up root"
same_alone : "$limits" setuid
expect_recorded

step "it is init, as in a container"
same_alone : unshare --pid --fork --mount-proc "$limits" footprint
expect_recorded

step "its /proc is that of another pid namespace"
same_alone : unshare --pid --fork "$limits"
expect_recorded
expect_equal "$(sql "SELECT peak_rss_bytes IS NULL, start_ticks IS NULL, unrecorded NOT NULL FROM processes")" "1|1|1"
