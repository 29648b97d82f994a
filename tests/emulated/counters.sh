#!/usr/bin/env bash
# Hardware counters, on an emulated 1 GHz CPU whose every instruction takes two cycles.
# shellcheck source=tests/emulated/guest.sh
source "$(dirname "$0")/guest.sh"
build_samples mpich hybrid

step "cycles and instructions are counted for each thread, with no setting"
OMP_NUM_THREADS=2 expect_status 0 launch mpich 1 "$SAMPLES/mpich/hybrid" 2
report_json ./*.db
expect_json "$JSON" '.counters.ipc | near(0.5; 0.01)'
# Only the time in user mode is counted.
expect_json "$JSON" '[.ranks[].threads[] | select(.role != "mpi") | .counters.PAPI_TOT_CYC / 1e9 / .cpu_s]
  | length == 2 and all(. > 0.8 and . < 1.02)'
