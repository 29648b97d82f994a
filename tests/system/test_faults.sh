#!/usr/bin/env bash
# Each change that we make to the file system fails, or is the moment of a kill, in turn.
# shellcheck source=tests/support/launch.sh
source "$(dirname "$0")/../support/launch.sh"
need_command mpirun.openmpi mpirun.mpich
cc -O2 -D_GNU_SOURCE -shared -fPIC "$SOURCE/tests/programs/faults.c" -o "$SCRATCH/faults.so"
export FAULT_FIRED=$SCRATCH/fired RANKSCOPE_OUTPUT=run.db
FAULT=fail FAULT_AT=1 LD_PRELOAD=$SCRATCH/faults.so /bin/true || skip "seccomp notification is not available"
ending=$(program mpich ending)

# Either a run opens, or the command says clearly why not.
expect_run_or_message() {
  rankscope report run.db --format json >"$JSON" 2>"$SCRATCH/why" && return
  expect_equal $? 2
  expect_text "$SCRATCH/why" "run.db.*(No such file|holds no part)"
  return 1
}

for fault in fail keep-failing kill; do
  for ((at = 1; ; at++)); do
    step "$fault at $at"
    LD_PRELOAD=$COLLECTOR "$SAMPLES/mpich/ring"
    earlier=$(sha256sum <run.db)
    rm -f "$FAULT_FIRED"
    status=0
    (FAULT=$fault FAULT_AT=$at LD_PRELOAD=$SCRATCH/faults.so:$COLLECTOR "$ending" none 0.1 >"$OUT" 2>"$ERR") 2>/dev/null || status=$?
    [[ -e $FAULT_FIRED ]] || break
    if [[ $fault != kill ]]; then
      expect_equal "$status $(cat "$OUT")" "0 worked"
      (($(wc -l <"$ERR") <= 1)) || fail "more than one line: $(cat "$ERR")"
    fi
    expect_run_or_message || true
    recorded=$(jq '.run.state == "finished" and .ranks[0].calls.MPI_Barrier.count == 2' "$JSON")
    [[ $recorded == true || $fault == kill ]] || expect_text "$ERR" "^rankscope: .*(No space|full)"
    for file in *.db; do sha256sum <"$file"; done | grep -F "$earlier" >/dev/null || fail "the earlier run was lost"
  done
  ((at > 20)) || fail "only $at changes were seen"
done

step "kills at seeded moments"
RANDOM=1225
ending=$(program openmpi ending)
for _ in $(seq 12); do
  cd "$(mktemp -d -p "$SCRATCH")"
  # Each rank has its own timer, from before MPI_Init to after the merge.
  bare openmpi 3 timeout -s KILL "0.$((RANDOM % 70 + 10))" env LD_PRELOAD="$COLLECTOR" "$ending" none 0.3 >/dev/null 2>&1 || true
  if expect_run_or_message; then
    expect_json "$JSON" '.run.ranks == 3 and (.run.state | IN("finished", "incomplete"))'
  fi
done
