#!/usr/bin/env bash
# Seeded faults harm no job, leave no unreadable file and lose no earlier run. FAULTS sets how many, and
# FIRST_SEED where they start.
# shellcheck source=tests/support/launch.sh
source "$(dirname "$0")/../support/launch.sh"
need_command mpirun.openmpi

step "real ranks are killed at seeded moments, from MPI_Init to the merge"
RANDOM=1225 recorded=0
ending=$(program openmpi ending)
for _ in $(seq 8); do
  cd "$(mktemp -d -p "$SCRATCH")"
  RANKSCOPE_OUTPUT=run.db bare openmpi 3 timeout -s KILL "0.$((RANDOM % 70 + 20))" env LD_PRELOAD="$COLLECTOR" \
    "$ending" none 0.3 >"$OUT" 2>&1 || true
  # A rank that printed was past MPI_Init, so it must be in the run with all its calls.
  grep -q '^worked$' "$OUT" || continue
  report_json run.db
  expect_json "$JSON" '.run.ranks == 3 and .ranks[0].calls.MPI_Barrier.count >= 3'
  recorded=$((recorded + 1))
done
RANKSCOPE_OUTPUT=late.db bare openmpi 3 timeout -s KILL 3 env LD_PRELOAD="$COLLECTOR" "$ending" hang 0.3 >"$OUT" 2>&1 || true
report_json late.db
expect_json "$JSON" '[.ranks[].calls.MPI_Barrier.count] == [3, 4, 4]'
echo "$recorded of 8 jobs got far enough to be checked"

step "failed system calls, full disks, and kills of a rank, of the monitor or of both"
cc -DLIBRARY -shared -fPIC "$SOURCE/tests/programs/stub_job.c" -o "$SCRATCH/libstub.so"
cc -D_GNU_SOURCE "$SOURCE/tests/programs/stub_job.c" "$SCRATCH/libstub.so" -o "$SCRATCH/stub_job"
status=0
"$BUILD/tests/faults" "$SCRATCH/stub_job" "$COLLECTOR" "${FIRST_SEED:-1}" "${FAULTS:-200}" >"$OUT" || status=$?
((status != 77)) || skip "the kills passed, but seccomp cannot hand over system calls here"
cat "$OUT" err?
expect_equal $status 0
expect_no_text "$OUT" ": 0 faults"
