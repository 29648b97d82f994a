#!/usr/bin/env bash
# A node's memory counts shared pages once, and the resources cover children and the whole life of each rank.
# shellcheck source=tests/support/launch.sh
source "$(dirname "$0")/../support/launch.sh"
need_command mpirun.openmpi
(($(df --output=avail /dev/shm | tail -n 1) > 300000)) || skip "needs 300 MB in /dev/shm"

step "four ranks share 200 MiB, and hold 25 MiB each"
expect_status 0 launch openmpi 4 "$(program openmpi sharing)"
report_json
expect_json "$JSON" 'all(.ranks[]; .peak_rss_bytes / 1048576 | near(240; 15))'
expect_json "$JSON" '.resources.total.used_memory_bytes / 1048576 | near(325; 25)'

whole_life=$(program openmpi whole_life)
# WHEN, and the MiB that two ranks then hold.
for case in "before 400" "child 400" "after 200"; do
  read -r when mib <<<"$case"
  step "200 MiB and a core: $when"
  expect_status 0 launch openmpi 2 "$whole_life" "$when" 200 0.7
  cpu_s=$(jq -s add "$OUT")
  report_json ./*.db
  expect_json "$JSON" ".run.ending.cause == \"finished\" and (.resources.total.used_memory_bytes / 1048576 | near($mib + 10; 15))"
  expect_json "$JSON" ".resources.request.memory_per_node_bytes / 1048576 > $mib + 256"
  expect_json "$JSON" ".resources | .total.busy_cores / .total.granted_cores * .granted_core_hours * 3600 | near($cpu_s; 0.1)"
done
