#!/usr/bin/env bash
# The released variables keep their meaning.
# shellcheck source=tests/support/launch.sh
source "$(dirname "$0")/../support/launch.sh"
need_command mpirun.mpich

step "RANKSCOPE_OUTPUT names the run, and RANKSCOPE_EVENTS what to count"
RANKSCOPE_OUTPUT=first.db RANKSCOPE_EVENTS=NO_SUCH_EVENT expect_status 0 launch mpich 2 "$SAMPLES/mpich/ring"
report_json first.db
expect_json "$JSON" '.run.state == "finished" and .run.ranks == 2'
expect_json "$JSON" '.counters.events | map(select(.requested).name) == ["NO_SUCH_EVENT"]'

echo "== RANKSCOPE_RUN_ID tells launches apart that the launcher does not"
# shellcheck disable=SC2016
launch mpich 2 sh -c 'RANKSCOPE_OUTPUT=split.db RANKSCOPE_RUN_ID=$PMI_RANK exec "$0"' "$SAMPLES/mpich/ring"
expect_equal "$(find split.db.parts -mindepth 1 -type d | wc -l)" 2

echo "== rankscope run takes RANKSCOPE_OUTPUT too"
RANKSCOPE_OUTPUT=second.db expect_status 0 timeout -k 5 120 rankscope run -- mpirun.mpich -n 2 "$SAMPLES/mpich/ring"
expect_status 0 rankscope status second.db
