#!/usr/bin/env bash
# A node's memory counts shared pages once.
# shellcheck source=tests/support/launch.sh
source "$(dirname "$0")/../support/launch.sh"
need_command mpirun.openmpi
(($(df --output=avail /dev/shm | tail -n 1) > 300000)) || skip "needs 300 MB in /dev/shm"

step "four ranks share 200 MiB, and hold 25 MiB each"
expect_status 0 launch openmpi 4 "$(program openmpi sharing)"
report_json
expect_json "$JSON" 'all(.ranks[]; .peak_rss_bytes / 1048576 | near(240; 15))'
expect_json "$JSON" '.resources.total.used_memory_bytes / 1048576 | near(325; 25)'
