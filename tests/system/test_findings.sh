#!/usr/bin/env bash
# Findings on real launches on one host. Nothing here depends on how fast the machine is, or how loaded.
# shellcheck source=tests/support/mistakes.sh
source "$(dirname "$0")/../support/mistakes.sh"
need_command mpirun.openmpi mpirun.mpich
need_cores 2
export OMP_NUM_THREADS=1
crunch=$SAMPLES/openmpi/crunch
sharing='ranks-share-cpu threads-share-cpu smt-sharing'

expect_fixes openmpi
expect_fixes hydra

step "ranks with a core each share nothing, whatever helpers MPI starts"
launch openmpi 2 --bind-to core "$crunch"
report_json
expect_no_findings "$sharing"

step "neither do ranks that sleep on one core"
launch openmpi 2 taskset -c 0 "$crunch" 3 sleep
report_json
expect_no_findings "$sharing too-short"

step "OMP_PROC_BIND stacks ranks that the launcher left unbound"
OMP_PROC_BIND=true launch openmpi 2 --bind-to none "$crunch" 1.5
report_json
expect_finding ranks-share-cpu '.message | contains("OMP_PROC_BIND=true")'

step "a short run is not judged"
launch openmpi 2 taskset -c 0 "$crunch" 0.02
report_json
expect_json "$JSON" '[.findings[].id] == ["too-short"]'

step "uneven ranks"
launch openmpi 2 "$SAMPLES/openmpi/imbalance" 2 sleep
report_json
expect_finding load-imbalance '.severity != "note" and (.message | contains("rank 1"))'

step "uneven threads"
OMP_NUM_THREADS=2 launch openmpi 1 --bind-to none "$SAMPLES/openmpi/hybrid"
report_json
expect_finding openmp-imbalance '.cost_s > 0'

step "two hardware threads of one core"
launch mpich 2 -bind-to user:0,1 env 'HWLOC_SYNTHETIC=pack:1 core:2 pu:2' "$SAMPLES/mpich/crunch"
report_json
expect_json "$JSON" '.binding[0].cpus | map(.core) == [0, 0, 1, 1] and .[0].use == "used" and .[1].use == "used"'
expect_finding smt-sharing '.launch_line | contains("-bind-to core")'

step "a team across two NUMA domains"
OMP_NUM_THREADS=2 OMP_PROC_BIND=true launch mpich 1 env 'HWLOC_SYNTHETIC=pack:2 numa:1 core:1 pu:1' "$SAMPLES/mpich/crunch"
report_json
expect_finding numa-span '.launch_line | contains("-n 2")'

step "the other MPI's mpirun"
launch openmpi 2 "$SAMPLES/mpich/crunch" 0.1
for run in ./*.db; do
  report_json "$run"
  expect_finding singletons '.severity == "critical" and (.fix | contains("mpirun.mpich"))'
done
