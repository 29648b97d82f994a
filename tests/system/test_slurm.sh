#!/usr/bin/env bash
# Under a real Slurm: srun, sbatch, and mpirun inside a job.
# shellcheck source=tests/support/launch.sh
source "$(dirname "$0")/../support/launch.sh"
need_command mpirun.openmpi
need_slurm
unset OMPI_MCA_oob_tcp_if_include
ring=$SAMPLES/openmpi/ring
srun=(srun --mpi=pmix "--export=ALL,LD_PRELOAD=$COLLECTOR")

in_slurm() {
  expect_status 0 "$MINISLURM" 2 timeout -k 5 100 "$@"
}

# expect_grant CPUS GIB
expect_grant() {
  expect_json "$JSON" ".run.state == \"finished\" and [.nodes[] | [.granted_cpus, .granted_memory_bytes / 1073741824]] == [[$1, $2], [$1, $2]]"
}

step "salloc and srun"
in_slurm salloc -N2 -n4 --mem=3G "${srun[@]}" -m cyclic "$SAMPLES/openmpi/imbalance" 1.5 sleep
expect_one_run
report_json
expect_grant 2 3
expect_json "$JSON" '.placement.pattern == "cyclic"'
expect_status 0 rankscope resources
expect_text "$OUT" "#SBATCH"

step "sbatch with --mem-per-cpu"
in_slurm sbatch --wait -o /dev/null -N2 -n4 --mem-per-cpu=512M --wrap "${srun[*]} $ring"
expect_one_run
report_json
expect_grant 2 1
expect_json "$JSON" '.placement.pattern == "block"'

step "mpirun inside a job, on unequal nodes"
in_slurm salloc -N2 -n3 --mem-per-cpu=1G mpirun.openmpi -x LD_PRELOAD="$COLLECTOR" "$ring"
expect_one_run
expect_equal "$(sql 'SELECT launcher FROM launch; SELECT scheduler_cpus, scheduler_memory_bytes >> 30 FROM nodes ORDER BY host' | xargs)" "openmpi 2|2 1|1"

step "MPICH's mpirun inside a job"
in_slurm env -u HYDRA_LAUNCHER -u HYDRA_LAUNCHER_EXEC salloc -N1 -n2 mpirun.mpich -genv LD_PRELOAD "$COLLECTOR" "$SAMPLES/mpich/ring"
expect_one_run
expect_equal "$(sql 'SELECT launcher, world_size FROM launch')" "hydra|2"

step "half of the allocation runs no rank"
in_slurm salloc -N2 -n4 "${srun[@]}" -N1 -n2 "$SAMPLES/openmpi/imbalance" 1.2 even
report_json
expect_json "$JSON" '.resources | .idle_nodes == 1 and .unused_core_hours >= .granted_core_hours / 2'
expect_json "$JSON" 'any(.findings[]; .id == "idle-nodes" and .cost_share == 0.5 and .severity == "warning")'

step "a crash on the second node"
expect_status 139 "$MINISLURM" 2 timeout -k 5 100 "${srun[@]}" -N2 -n4 "$(program openmpi ending)" segv 0.1 3
report_json
expect_json "$JSON" '.run.ending | [.cause, .rank, .host, .signal] == ["signal", 3, "node2", "SIGSEGV"]'
expect_json "$JSON" '.ranks[3].calls.MPI_Allreduce.count == 173'

step "two steps of one job"
in_slurm salloc -N2 -n4 sh -c "${srun[*]} $ring && ${srun[*]} -n2 $ring"
expect_equal "$(for run in *; do sqlite3 "$run" 'SELECT count(*) FROM processes'; done | sort | xargs)" "2 4"
