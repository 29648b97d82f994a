#!/usr/bin/env bash
# What real launchers say of their binding is imported, and agrees with what the kernel tells their processes.
# shellcheck source=tests/support/launch.sh
source "$(dirname "$0")/../support/launch.sh"
need_command mpirun.openmpi
need_cores 2
need_slurm
unset OMPI_MCA_oob_tcp_if_include

cat >job <<'END'
srun --cpu-bind=verbose,cores --mem-bind=verbose,local -m cyclic -n 4 sh -c \
  'echo "$SLURM_PROCID $(hostname) $(sed -n "s/^Cpus_allowed_list:\s*//p" /proc/self/status)"' >truth 2>srun.log
mpirun.openmpi --report-bindings --map-by node --bind-to core -n 4 true 2>mpirun.log
END
expect_status 0 timeout -k 5 120 "$MINISLURM" 2 salloc --quiet -N2 --ntasks-per-node=2 bash -e job </dev/null

rankscope import srun.log -o srun.db
report_json srun.db
expect_equal "$(jq -r '.ranks[] | "\(.rank) \(.host) \(.affinity)"' "$JSON")" "$(sort truth)"

rankscope import mpirun.log -o mpirun.db
report_json mpirun.db
expect_json "$JSON" '[.ranks[].host] == ["node1", "node2", "node1", "node2"] and all(.ranks[]; .pid == null)'
expect_json "$JSON" '.placement.reported_bindings | length == 4 and all(.bound_to | test("^socket [0-9]+, core [0-9]+$"))'
