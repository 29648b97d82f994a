#!/usr/bin/env bash
# The released variables keep their meaning.
# shellcheck source=tests/support/launch.sh
source "$(dirname "$0")/../support/launch.sh"
need_command mpirun.mpich

record() {
  RANKSCOPE_OUTPUT=$1 RANKSCOPE_RUN_ID=$2 RANKSCOPE_EVENTS=NO_SUCH_EVENT launch mpich 2 "$SAMPLES/mpich/ring" >/dev/null 2>&1
  rankscope report "$1" --format json >"$1.json"
}

step "RANKSCOPE_OUTPUT names the run, and RANKSCOPE_EVENTS what to count"
record first.db same
expect_json first.db.json '.run.state == "finished" and .run.ranks == 2'
expect_json first.db.json '.counters.events | map(select(.requested).name) == ["NO_SUCH_EVENT"]'

echo "== RANKSCOPE_RUN_ID decides the launch's identity"
record second.db same
record third.db other
expect_equal "$(jq .run.id second.db.json)" "$(jq .run.id first.db.json)"
expect_json third.db.json ".run.id != $(jq .run.id first.db.json)"

echo "== rankscope run takes RANKSCOPE_OUTPUT too"
RANKSCOPE_OUTPUT=fourth.db expect_status 0 timeout -k 5 120 rankscope run -- mpirun.mpich -n 2 "$SAMPLES/mpich/ring"
expect_status 0 rankscope status fourth.db
