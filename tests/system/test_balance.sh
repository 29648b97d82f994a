#!/usr/bin/env bash
# Known imbalances are read back, against the samples' own timers.
# shellcheck source=tests/support/launch.sh
source "$(dirname "$0")/../support/launch.sh"
# shellcheck source=tests/support/mpi_checks.sh
source "$SOURCE/tests/support/mpi_checks.sh"
need_command mpirun.openmpi mpirun.mpich
need_cores 2

for mpi in openmpi mpich; do
  for waiting in barrier poll; do
    step "$mpi: two ranks spin, and wait in a $waiting"
    expect_status 0 launch $mpi 2 "$SAMPLES/$mpi/imbalance" 2 $waiting
    expect_one_run
    report_json
    check_balance load_balance 0.03
    expect_json "$JSON" 'all(.ranks[]; .in_call == null and .useful_s > 0.9 and .peak_rss_bytes > 1e6)'

    step "$mpi: four ranks sleep, and wait in a $waiting"
    expect_status 0 launch $mpi 4 "$SAMPLES/$mpi/imbalance" 2 sleep $waiting
    report_json
    check_balance load_balance 0.03
  done

  step "$mpi: work between probes stays work"
  expect_status 0 launch $mpi 2 "$(program $mpi probing)"
  report_json
  expect_json "$JSON" '.balance.load_balance > 0.88 and (.ranks[0] | .poll_gap_s < 0.03 * .elapsed_s)'
done

step "work between sends stays work, and our own cost is in neither"
expect_status 0 launch openmpi 2 "$(program openmpi probing)" send
report_json
expect_json "$JSON" '.balance.load_balance > 0.88'
expect_json "$JSON" '.ranks[0] | .recording_s > 0 and ((.calls | map(.time_s) | add) + .recording_s - .mpi_s | near(0; 0.001))'
expect_json "$JSON" '.ranks[1].recording_s < 1e-4'

step "the timeline follows an imbalance that moves"
expect_status 0 launch openmpi 2 "$SAMPLES/openmpi/imbalance" 2 sleep moving
report_json
expect_json "$JSON" '.balance.load_balance > 0.95'
expect_equal "$(sql 'SELECT rank, avg(useful_share) FILTER (WHERE to_s < 0.85) > 0.75,
  avg(useful_share) FILTER (WHERE from_s > 1.25) > 0.75 FROM v_timeline GROUP BY rank' | xargs)" "0|0|1 1|1|0"
