#!/usr/bin/env bash
# Several hosts: one file from all, a lost node, and parts that must be joined by hand.
# shellcheck source=tests/support/launch.sh
source "$(dirname "$0")/../support/launch.sh"
# shellcheck source=tests/support/mpi_checks.sh
source "$SOURCE/tests/support/mpi_checks.sh"
need_command mpirun.openmpi mpirun.mpich
need_cluster
unset OMPI_MCA_oob_tcp_if_include
hosts=node1:2,node2:2,node3:2
mpirun=(timeout -k 5 120 mpirun.openmpi --host "$hosts" --bind-to none -x "LD_PRELOAD=$COLLECTOR")
ring=$SAMPLES/openmpi/ring

step "Open MPI on three hosts"
expect_status 0 "$MINICLUSTER" 3 "${mpirun[@]}" "$SAMPLES/openmpi/imbalance" 2 sleep
expect_one_run
report_json
check_balance load_balance 0.03
expect_json "$JSON" '[.ranks[].host] == ["node1", "node1", "node2", "node2", "node3", "node3"] and .placement.pattern == "block"'
expect_equal "$(sql 'SELECT count(*) FROM topologies')" 1

step "MPICH on three hosts"
# Debian's MPICH 4.0 can hang in MPI_Finalize across hosts, preloaded or not. The monitors then write their last
# parts after the launcher is killed, and the cluster must outlive them.
# shellcheck disable=SC2016
"$MINICLUSTER" 3 sh -c 'timeout -k 2 15 "$@"; timeout 60 sh -c "while pgrep rankscope-monit >/dev/null; do sleep 0.05; done"' sh \
  mpirun.mpich -hosts node1,node2,node3 -n 6 -genv LD_PRELOAD "$COLLECTOR" "$SAMPLES/mpich/ring"
report_json
expect_one_run
expect_json "$JSON" '.run.state == "finished" and .run.nodes == 3 and .placement.pattern == "cyclic"'
expect_json "$JSON" '.placement.off_node_bytes | .observed == 480000 and .block == 240000'

step "MPMD, with one program per host"
cp "$ring" "$SCRATCH/other"
expect_status 0 "$MINICLUSTER" 2 mpirun.openmpi --host node1:2 -n 2 -x LD_PRELOAD="$COLLECTOR" "$ring" : \
  --host node2:2 -n 2 -x LD_PRELOAD="$COLLECTOR" "$SCRATCH/other"
expect_one_run
report_json rankscope-ring-*.db
expect_json "$JSON" '.run.state == "finished" and .run.ranks == 4'

step "RANKSCOPE_OUTPUT reaches only the launcher's host"
RANKSCOPE_OUTPUT=run.db expect_status 0 "$MINICLUSTER" 1 mpirun.openmpi --host head:2,node1:2 -x LD_PRELOAD="$COLLECTOR" "$ring"
report_json run.db
expect_json "$JSON" 'any(.findings[]; .id == "missing-ranks" and (.message + .fix | test("2-3") and test("RANKSCOPE_OUTPUT")))'
expect_status 0 rankscope merge run.db rankscope-ring-*.parts -o whole.db
report_json whole.db
expect_json "$JSON" '.run.state == "finished"'

step "no shared directory"
mkdir node1 node2 node3
for launch in first second; do
  # shellcheck disable=SC2016
  expect_status 0 "$MINICLUSTER" 3 "${mpirun[@]}" -x RANKSCOPE_OUTPUT=$launch.db sh -c 'cd "$(hostname)" && exec "$0"' "$ring"
done
expect_status 2 rankscope merge node1/first.db.parts node2/second.db.parts -o mixed.db
expect_text "$ERR" "different launches"
expect_status 0 rankscope merge node*/first.db.parts/*/*.db -o run.db
report_json run.db
expect_json "$JSON" '.run.state == "finished" and .run.nodes == 3'

step "a lost node"
mkdir "$SCRATCH/tmp"
cat >"$SCRATCH/job" <<'EOF'
mount -t tmpfs tmpfs /dev/shm # the cluster's own, so that all it holds is this job's
"$@" &
until [[ $(rankscope report run.db --format json 2>/dev/null | jq '.run.elapsed_s > 1.5 and .run.nodes == 3') == true ]]; do sleep 0.2; done
# shellcheck disable=SC2046
kill -KILL $(rankscope report run.db --format json | jq '.ranks[] | select(.host == "node2") | .pid')
wait
find /dev/shm "$TMPDIR" -mindepth 1 -iname '*rankscope*'
rankscope report run.db --format json >"$JSON"
EOF
expect_status 0 "$MINICLUSTER" 3 env "TMPDIR=$SCRATCH/tmp" timeout -k 5 100 bash "$SCRATCH/job" "${mpirun[@]}" -x RANKSCOPE_OUTPUT=run.db "$(program openmpi ending)" none 60
expect_no_text "$OUT" "rankscope"
expect_json "$JSON" '.run.state == "incomplete" and (.ranks | length) == 6 and all(.ranks[]; .useful_s > 0.5)'

step "16 hosts finish at once"
for _ in 1 2 3; do
  expect_status 0 "$MINICLUSTER" 16 mpirun.openmpi --host "$(seq -s, -f node%g 16)" -x LD_PRELOAD="$COLLECTOR" "$ring"
  expect_one_run
  expect_equal "$(sql 'SELECT count(*) FROM nodes')" 16
  rm ./*.db
done
