#!/usr/bin/env bash
# Slurm's own grants of GPUs, without and with its devices cgroup.
# shellcheck source=tests/support/launch.sh
source "$(dirname "$0")/../support/launch.sh"
# shellcheck source=tests/support/gpu_node.sh
source "$SOURCE/tests/support/gpu_node.sh"
[[ ${SLOW_TESTS:-} ]] || skip "two clusters take half a minute; set SLOW_TESTS=1"
need_slurm
[[ -w /sys/fs/cgroup/devices ]] || skip "needs version 1 of the devices cgroup"
unset OMPI_MCA_oob_tcp_if_include
GPU=$(program openmpi gpu)
gpu_node nvidia 4
for i in 0 1 2 3; do
  rm "$GPU_ROOT/dev/nvidia$i"
  mknod "$GPU_ROOT/dev/nvidia$i" c 60 $i # the numbers of minislurm's
done

# Another job holds the first GPU.
cat >"$SCRATCH/jobs" <<END
set -e
salloc --quiet --no-shell --gpus=1 -n1 --mem=100M
app="${ON_GPU_NODE[*]} LD_PRELOAD=$COLLECTOR $GPU"
run() { mkdir \$1; (cd \$1; "\${@:2}"); }
run tasks srun --mpi=pmix -n2 --gpus-per-task=1 \$app 0 3
run piled srun --mpi=pmix -n2 --gpus=3 \$app 0 3
run batch sbatch --quiet --wait -n2 --gpus=2 -o /dev/null --wrap "mpirun.openmpi -n 2 \$app rank 3"
run none srun --mpi=pmix -n1 \$app none 3
END

expect_job() {
  expect_equal "$(cd "$1" && rows granted FROM gpus) / $(cd "$1" && rows visible_gpus, used_gpus FROM processes)" "$2"
  expect_equal "$1: $(cd "$1" && rows 'count(*) FROM gpus WHERE granted AND busy_ns IS NULL')" "$1: 0"
}

for confinement in polling cgroup; do
  step "With $confinement"
  MINISLURM_GPUS=4 MINISLURM_NODE='Sockets=1 CoresPerSocket=3 ThreadsPerCore=1' MINISLURM_MEMORY=$confinement \
    expect_status 0 timeout -k 5 200 "$MINISLURM" 1 bash "$SCRATCH/jobs"
  expect_job tasks '0 1 1 0 / 1|1 2|2'
  expect_job piled '0 1 1 1 / 1-3|1 1-3|1'
  expect_job batch '0 1 1 0 / 1-2|1 1-2|2'
  expect_job none "$([[ $confinement == cgroup ]] && echo '0 0 0 0 / |' || echo '? ? ? ? / 0-3|')"
done
