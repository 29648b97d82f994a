#!/usr/bin/env bash
# Every call is counted once, with its payload, from each language and however MPI is loaded.
# shellcheck source=tests/support/launch.sh
source "$(dirname "$0")/../support/launch.sh"
# shellcheck source=tests/support/mpi_checks.sh
source "$SOURCE/tests/support/mpi_checks.sh"
need_command mpirun.openmpi mpirun.mpich gfortran

step "the library needs only libc, and exports only its entry points"
expect_equal "$(objdump -p "$COLLECTOR" | awk '$1 == "NEEDED" && $2 !~ /^ld-/ { print $2 }' | sort | xargs)" "libc.so.6 libdl.so.2 libpthread.so.0"
nm -D --defined-only "$COLLECTOR" | awk '{ print $3 }' >exported
grep -oP 'X\(\K\w+' "$SOURCE/collector/rank/io/next.h" >timed
expect_equal "$(grep -Ev '^(P?MPI|GOMP)_|f(printf|scanf)(_chk)?$' exported | grep -vxFf timed | LC_ALL=C sort | xargs)" \
  "_Exit __asan_default_options _exit dlsym getenv ompt_start_tool pthread_create rankscope_region_begin rankscope_region_end"

step "tables against headers"
check_header ABI_OPEN_MPI mpicc.openmpi
check_header ABI_MPICH mpicc.mpich

seven_barriers() {
  expect_one_run
  report_json
  expect_json "$JSON" '[.ranks[].calls | map_values([.count, .bytes])] | length == 2 and
    all(. == {"MPI_Barrier": [7, 0], "MPI_Allreduce": [1, 4]})'
}

for mpi in openmpi mpich; do
  step "$mpi: C"
  expect_status 0 launch $mpi 4 "$(program $mpi calls)"
  expect_equal "$(cat "$OUT")" "done"
  expect_one_run
  report_json
  check_calls

  step "$mpi: loaded with RTLD_LOCAL"
  cc "$SOURCE/tests/programs/loader.c" -o "$SCRATCH/loader"
  expect_status 0 launch $mpi 4 "$SCRATCH/loader" "$(program $mpi calls -shared -fPIC)"
  report_json
  check_calls

  step "$mpi: C++"
  "mpicxx.$mpi" -x c++ -I"$SOURCE" "$SOURCE/samples/ring.c" -o "$SCRATCH/ring"
  expect_status 0 launch $mpi 2 "$SCRATCH/ring"
  report_json
  expect_json "$JSON" '[.ranks[].sent_bytes] == [{"1": 80000}, {"0": 80000}]'

  for binding in 77 90 2008; do
    step "$mpi: Fortran $binding"
    "mpif90.$mpi" -DBINDING=$binding "$SOURCE/tests/programs/barriers.F90" -o "$SCRATCH/barriers"
    expect_status 0 launch $mpi 2 "$SCRATCH/barriers"
    seven_barriers
  done

  tool=$(program $mpi tool -shared -fPIC)
  for both in "$COLLECTOR:$tool" "$tool:$COLLECTOR"; do
    step "$mpi: beside another PMPI tool"
    PRELOAD=$both expect_status 0 launch $mpi 2 "$SAMPLES/$mpi/ring"
    expect_equal "$(cat "$OUT")" $'tool saw 1\ntool saw 1'
    expect_one_run
    report_json
    expect_json "$JSON" 'all(.ranks[].calls; .MPI_Barrier.count == 1 and .MPI_Sendrecv.count == 10)'
  done
done

step "mpi4py"
/usr/bin/python3 -c 'import mpi4py' || skip "the rest passed, but python3-mpi4py is not installed"
expect_status 0 launch openmpi 2 /usr/bin/python3 -c '
from array import array
from mpi4py import MPI
for _ in range(7):
    MPI.COMM_WORLD.Barrier()
MPI.COMM_WORLD.Allreduce(MPI.IN_PLACE, array("i", [1]))'
seven_barriers
