#!/usr/bin/env bash
# The unit tests and the collector on Arm. Emulation is too slow for the tests that judge brief times.
# shellcheck source=tests/emulated/guest.sh
source "$(dirname "$0")/guest.sh"
build_samples openmpi imbalance
build_samples mpich imbalance hybrid

for mpi in openmpi mpich; do
  step "$mpi: calls and payloads"
  expect_status 0 launch $mpi 4 "$(program $mpi calls -w)"
  expect_one_run
  report_json ./*.db
  check_calls

  step "$mpi: a known imbalance"
  expect_status 0 launch $mpi 2 "$SAMPLES/$mpi/imbalance" 8
  report_json ./*.db
  check_balance load_balance 0.03
  check_places
done

step "OpenMP"
OMP_NUM_THREADS=2 OMP_WAIT_POLICY=active expect_status 0 launch mpich 1 "$SAMPLES/mpich/hybrid" 8
report_json ./*.db
check_balance openmp_load_balance 0.04

step "a crash"
# An emulated monitor is too slow to see the rank before it is reaped, so the signal must come from the launcher's
# status. Hydra's does not tell it.
timeout -k 5 120 rankscope run -- mpirun.openmpi --oversubscribe -n 2 "$(program openmpi ending)" segv 5 >/dev/null 2>&1 || true
report_json ./*.db
check_killed SIGSEGV 5

step "programs that leave a guest no room"
limits=$(program mpich limits)
for how in footprint fork closefrom; do
  UCX_TLS=self LD_PRELOAD=$COLLECTOR RANKSCOPE_OUTPUT=$how.db expect_status 0 timeout -k 5 120 "$limits" $how
  report_json $how.db
  expect_json "$JSON" '.run.ending.cause == "finished"'
done

step "unit tests"
for test in "$BUILD"/tests/test_*; do
  if [[ $test == */test_faults ]]; then
    echo "SKIP: the sweep of file system faults takes over a quarter of an hour when it is emulated"
    continue
  fi
  basename "$test"
  expect_status 0 timeout -k 5 900 "$test"
done
