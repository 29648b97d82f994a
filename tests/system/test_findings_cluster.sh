#!/usr/bin/env bash
# Findings about several hosts, and under Slurm, with the suggested line run afterwards.
# shellcheck source=tests/support/mistakes.sh
source "$(dirname "$0")/../support/mistakes.sh"
need_command mpirun.openmpi
need_cores 2
need_cluster
unset OMPI_MCA_oob_tcp_if_include
ring=$SAMPLES/openmpi/ring

# on_two_hosts RUN COMMAND
on_two_hosts() {
  timeout -k 5 120 "$MINICLUSTER" 2 env "LD_PRELOAD=$COLLECTOR" "RANKSCOPE_OUTPUT=$PWD/$1" bash -c "$2" </dev/null
  report_json "$1"
}
mpirun="mpirun.openmpi -x LD_PRELOAD -x RANKSCOPE_OUTPUT"

step "no rank is on the launcher's host, so there are only options"
on_two_hosts bad.db "$mpirun --host node1:2,node2:2 -n 4 --map-by node $ring"
expect_finding off-node-traffic '.launch_line == null and (.fix | contains("--map-by ppr:2:node"))'

step "a ring dealt round the nodes"
on_two_hosts bad.db "rankscope run -- mpirun.openmpi --host node1:2,node2:2 -n 4 --map-by node $ring"
expect_json "$JSON" '.placement | .pattern == "cyclic" and (.off_node_bytes | {observed, block, cyclic}) == {observed: 320000, block: 160000, cyclic: 320000}'
line=$(suggested off-node-traffic)
on_two_hosts fixed.db "$line"
expect_json "$JSON" '.placement | .pattern == "block" and .off_node_bytes.observed == 160000'
expect_no_findings off-node-traffic

step "three ranks on one node and one on the other"
on_two_hosts bad.db "rankscope run -- mpirun.openmpi --host node1:3,node2:1 -n 4 --bind-to none $ring"
line=$(suggested uneven-nodes)
on_two_hosts fixed.db "$line"
expect_json "$JSON" '[.placement.hosts[].rank_count] == [2, 2]'
expect_no_findings uneven-nodes

step "the preload stays on the launcher's host"
on_two_hosts bad.db "mpirun.openmpi --host head:1,node1:2 -n 3 $ring"
expect_finding missing-ranks '.message | contains("ranks 1-2") and contains("LD_PRELOAD")'
line=$(suggested missing-ranks)
on_two_hosts fixed.db "$line"
expect_json "$JSON" '.run | .ranks == 3 and .state == "finished"'

need_slurm
expect_fixes srun

step "Open MPI inside an allocation with a node to spare"
in_allocation() {
  timeout -k 5 120 "$MINISLURM" 2 salloc --quiet -N2 --ntasks-per-node=2 \
    env OMP_NUM_THREADS=2 "LD_PRELOAD=$COLLECTOR" "RANKSCOPE_OUTPUT=$PWD/$1" bash -c "$2" </dev/null
  report_json "$1"
}
in_allocation bad.db "rankscope run -- mpirun.openmpi -n 1 --bind-to core $SAMPLES/openmpi/crunch"
line=$(suggested threads-share-cpu)
[[ $line == *" ppr:1:node:PE=2 "* ]] || fail "not by ppr: $line"
in_allocation fixed.db "$line"
expect_no_findings 'threads-share-cpu too-short'

step "srun on a Cray, where it also sets PALS's variables"
record srun run.db "srun --mpi=pmix -n2 sh -c 'PALS_APID=\$SLURM_JOB_ID.\$SLURM_STEP_ID PALS_RANKID=\$SLURM_PROCID exec $ring'"
expect_json "$JSON" '.run | .launcher == "srun" and .ranks == 2 and (.launcher_command | startswith("srun --mpi=pmix -n2 sh -c"))'

step "srun: half the allocation is idle"
record srun run.db "OMP_NUM_THREADS=1 srun --mpi=pmix -n1 $SAMPLES/openmpi/crunch 1.2"
expect_finding idle-cpus '.severity == "warning" and .cost_share == 0.5'
expect_finding memory-overrequested '.severity == "note"'

step "srun: no PMI"
record srun run.db "srun --mpi=none -n2 $SAMPLES/mpich/ring"
line=$(suggested singletons)
record srun fixed.db "$line"
expect_json "$JSON" '.run.ranks == 2'
expect_no_findings singletons
