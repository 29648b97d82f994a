#!/usr/bin/env bash
# The job runs as it would bare, whatever it does and whatever goes wrong for us.
# shellcheck source=tests/support/launch.sh
source "$(dirname "$0")/../support/launch.sh"
need_command mpirun.openmpi mpirun.mpich
ring=$SAMPLES/openmpi/ring

# same_as_bare MPI RANKS ARGS...
same_as_bare() {
  expect_status 0 bare "$@"
  cp "$OUT" "$SCRATCH/bare"
  expect_status 0 launch "$@"
  diff "$SCRATCH/bare" "$OUT" || fail "the output changed"
  expect_no_text "$ERR" "^rankscope"
}

for mpi in openmpi mpich; do
  step "$mpi: signals, children, chdir, errno, and a jump out of a call"
  same_as_bare $mpi 2 "$(program $mpi guest)"
  expect_one_run
  report_json
  expect_json "$JSON" '.run.state == "finished" and (.ranks[0] | .calls.MPI_Barrier.count == 2 and .useful_s > 0.45)'
done

step "a program with its own SQLite, hwloc and PAPI"
RANKSCOPE_EVENTS=perf::TASK-CLOCK same_as_bare mpich 1 "$(program mpich own_libraries -lsqlite3 -lhwloc -lpapi)"
expect_text "$OUT" "sqlite: 0"
expect_one_run

step "MPI_Comm_spawn: the children are a run of their own"
RANKSCOPE_OUTPUT=run.db OMPI_MCA_btl=self,tcp OMPI_MCA_btl_tcp_if_include=lo same_as_bare openmpi 2 "$(program openmpi spawn)"
expect_equal "$(sqlite3 run.db 'SELECT sum(unlisted_sent_bytes), (SELECT count(*) FROM traffic) FROM processes')" "40|0"
report_json run.spawn-*.db
expect_json "$JSON" '.run.state == "finished" and .ranks[0].calls.MPI_Recv.count == 1'

step "Sessions alone, serial stubs, a weak probe, and no MPI at all leave no trace"
same_as_bare mpich 2 "$(program mpich sessions)"
expect_text "$OUT" "sum 2"
cc -DSTUBS -shared -fPIC "$SOURCE/tests/programs/serial.c" -o "$SCRATCH/libstubs.so"
cc "$SOURCE/tests/programs/serial.c" -Wl,--no-as-needed "$SCRATCH/libstubs.so" -o "$SCRATCH/stubbed"
cc "$SOURCE/tests/programs/serial.c" -o "$SCRATCH/probing"
expect_equal "$(LD_PRELOAD=$COLLECTOR "$SCRATCH/stubbed" 2>&1)" "stub barrier"
expect_equal "$(LD_PRELOAD=$COLLECTOR "$SCRATCH/probing" 2>&1)" "serial"
expect_equal "$(LD_PRELOAD=$COLLECTOR grep Threads /proc/self/status 2>&1)" $'Threads:\t1'
expect_equal "$(ls -A)" ""

step "only some ranks have the preload"
expect_status 0 bare openmpi 2 env LD_PRELOAD="$COLLECTOR" "$ring" : -n 2 "$ring"
report_json
expect_json "$JSON" '.run.state == "incomplete" and [.ranks[].rank] == [0, 1]'
expect_json "$JSON" 'any(.findings[]; .id == "missing-ranks" and (.message | test("2-3")))'

step "an output that cannot be written"
for output in /proc/run.db missing/run.db /dev/null; do
  RANKSCOPE_OUTPUT=$output expect_status 0 launch openmpi 4 "$ring"
  expect_one_line "$output"
done
expect_equal "$(ls -A)" ""

step "a limit on the size of files"
RANKSCOPE_OUTPUT=run.db expect_status 0 bare mpich 1 sh -c "ulimit -f 8; UCX_TLS=self LD_PRELOAD=$COLLECTOR exec $SAMPLES/mpich/ring"
expect_one_line "ulimit -f"
expect_equal "$(ls -A)" ""

step "a link in place of the parts' directory is not followed"
mkdir elsewhere
ln -s elsewhere run.db.parts
RANKSCOPE_OUTPUT=run.db expect_status 0 launch openmpi 2 "$ring"
expect_one_line "run.db.parts"
expect_equal "$(ls -A elsewhere)" ""

step "a link in place of the run is not followed, and secrets are not kept"
echo precious >target
ln -s target run.db
API_TOKEN=hunter2 OMP_NUM_THREADS=1 RANKSCOPE_OUTPUT=run.db expect_status 0 launch openmpi 2 -x OTHER=hunter3 "$ring"
expect_equal "$(cat target)" precious
expect_equal "$(stat -c %a run.db)" 600
expect_no_text run.db "hunter"
expect_equal "$(sqlite3 run.db "SELECT value FROM settings WHERE name = 'OMP_NUM_THREADS'")" 1
