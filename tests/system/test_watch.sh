#!/usr/bin/env bash
# status --watch follows a real job from its first record to its end, and leaves it alone.
# shellcheck source=tests/support/launch.sh
source "$(dirname "$0")/../support/launch.sh"
need_command mpirun.openmpi

RANKSCOPE_OUTPUT=$PWD/run.db launch openmpi 2 "$SAMPLES/openmpi/imbalance" 4 sleep >job.out &
job=$!
for _ in {1..300}; do
  ! rankscope status run.db &>/dev/null || break
  sleep 0.1
done
expect_status 0 timeout 120 rankscope status run.db --watch --interval 0.2 --format json
wait "$job" || fail "the job failed while it was watched"

jq -s . "$OUT" >refreshes.json
expect_json refreshes.json '[.[].run.state] | unique == ["finished", "running"]'
expect_json refreshes.json '.[-1] | .run.state == "finished" and .status.groups[0].rank_list == "0-1"'
expect_json refreshes.json 'map(select(.run.state == "running") | .run.elapsed_s // empty) | . == sort and .[0] < .[-1]'
expect_text job.out 'load balance'
