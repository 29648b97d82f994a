#!/usr/bin/env bash
# `rankscope run` with real launchers on one host.
# shellcheck source=tests/support/launch.sh
source "$(dirname "$0")/../support/launch.sh"

need_command mpirun.openmpi mpirun.mpich

for mpi in openmpi mpich; do
  step "$mpi: one file, the job's output, and the verdict"
  OMPI_MCA_rmaps_base_oversubscribe=1 expect_status 0 rankscope run -- "mpirun.$mpi" -n 2 "$SAMPLES/$mpi/imbalance" 1.5 sleep
  expect_one_run
  expect_equal "$(wc -l <"$OUT")" 1
  expect_text "$ERR" "load-imbalance"
  expect_text "$ERR" "rankscope report rankscope-imbalance-[0-9a-f]{12}\.db$"
done

step "started by the launcher, once per rank"
expect_status 0 bare mpich 3 rankscope run -- "$SAMPLES/mpich/imbalance" 0.1 sleep
expect_one_run
expect_equal "$(sql 'SELECT count(*) FROM processes')" 3

step "a bare program, and a script that calls the launcher from elsewhere"
expect_status 0 rankscope run -o bare.db -- "$SAMPLES/mpich/imbalance" 0.1 sleep
expect_text "$ERR" "1 rank on 1 node"
printf '#!/bin/sh\ncd / && mpirun.mpich -n 3 "$@"\nexit 9\n' >job.sh
chmod +x job.sh
expect_status 9 rankscope run -o script.db -- ./job.sh "$SAMPLES/mpich/imbalance" 0.1 sleep
expect_text "$ERR" "3 ranks on 1 node"

echo "== an earlier run is not this one's"
expect_status 0 rankscope run -o script.db -- mpirun.mpich -n 2 true
expect_text "$ERR" "nothing was recorded"
expect_no_text "$ERR" "3 ranks"
expect_status 0 rankscope run -o script.db -- mpirun.mpich -n 2 "$SAMPLES/mpich/imbalance" 0.1 sleep
expect_text "$ERR" "2 ranks on 1 node"
report_json script.1.db
expect_json "$JSON" '.run.ranks == 3'

echo "== nor is a later one that took the name"
# shellcheck disable=SC2016
expect_status 0 rankscope run -o shared.db -- sh -c 'mpirun.mpich -n 3 "$0" 0.1 sleep; RANKSCOPE_RUN_ID=other "$0" 0.1 sleep' "$SAMPLES/mpich/imbalance"
expect_text "$ERR" "3 ranks on 1 node"
expect_text "$ERR" "rankscope report shared.1.db"

step "a program built with GCC's ASan"
checked=$(program mpich ending -fsanitize=address)
UCX_MEM_EVENTS=no ASAN_OPTIONS=detect_leaks=0 expect_status 0 timeout -k 5 60 rankscope run -- mpirun.mpich -n 2 "$checked" none 0
expect_text "$ERR" "2 ranks on 1 node"

step "no secret reaches the file"
expect_status 0 timeout -k 5 60 rankscope run -- mpirun.openmpi --mca mca_base_env_list A=hush -n 1 \
  env -u C B=hush "$SAMPLES/openmpi/imbalance" 0.1 sleep --token hush
expect_one_run
expect_text ./*.db 'mca_base_env_list .A=\*\*\*'
expect_no_text ./*.db hush

step "a job that is stopped leaves one incomplete run"
rankscope run -o stopped.db -- mpirun.openmpi --oversubscribe -n 2 "$SAMPLES/openmpi/imbalance" 100 sleep 2>"$SCRATCH/verdict" &
for _ in $(seq 300); do
  recorded=$(rankscope status stopped.db --format json 2>/dev/null | jq .run.recorded_ranks) || true
  [[ $recorded != 2 ]] || break
  sleep 0.1
done
kill -TERM $!
expect_equal "$recorded" 2
! wait $! || fail "the job's failure was lost"
expect_text "$SCRATCH/verdict" "stopped from outside by SIGTERM"
expect_one_run
