#!/usr/bin/env bash
# What real jobs record of NVIDIA's GPUs, with a stand-in for NVML.
# shellcheck source=tests/support/launch.sh
source "$(dirname "$0")/../support/launch.sh"
# shellcheck source=tests/support/gpu_node.sh
source "$SOURCE/tests/support/gpu_node.sh"
build_nvml
GPU=$(program openmpi gpu)
GIB=$((1 << 30))

round_of() {
  echo "await=$GPU_ROOT/nvml/$1/uuid"
}

# shellcheck disable=SC2016
SELECT=(sh -c 'CUDA_VISIBLE_DEVICES=$((3 - OMPI_COMM_WORLD_RANK * 2)) exec "$@"' sh)

step "A GPU per rank, of the three that Slurm granted"
gpu_node nvidia 4
gpu_job 2 SLURM_STEP_GPUS=1,2,3 "${SELECT[@]}" "$GPU" 0 0 nic=1 "$(round_of 1)"
expect_equal "$(rows address, numa, model, number, granted, partitioned FROM gpus)" \
  '0000:10:00.0|0|Staged A100|0|0|0 0000:11:00.0|0|Staged A100|1|1|0 0000:12:00.0|1|Staged A100|2|1|0 0000:13:00.0|1|Staged A100|3|1|0'
expect_equal "$(rows visible_gpus, gpu_selector, used_gpus, main_gpu, gpu_memory_bytes, used_nics FROM processes)" \
  "3|CUDA_VISIBLE_DEVICES|3|3|$GIB|1 1|CUDA_VISIBLE_DEVICES|1|1|$GIB|1"
expect_equal "$(rows "memory_bytes / $GIB, peak_memory_bytes, busy_ns > 0, busy_ns <= watched_ns * 0.6, unmeasured FROM gpus")" \
  "?|?|?|?|it is not the job's 40|$GIB|1|1|? 40|0|0|1|? 40|$GIB|1|1|?"
expect_equal "$(rows 'energy_mj * 1e6 / energy_ns BETWEEN 20 AND 500 FROM gpus')" '? 1 1 1'
expect_nvml_unloaded

step "Utilization and power are exact where they are steady"
gpu_node nvidia 2
echo 0 35 >"$GPU_ROOT/nvml/1/compute/$$"
echo 3 >"$GPU_ROOT/nvml/nvmlDeviceGetTotalEnergyConsumption"
echo 13 >"$GPU_ROOT/nvml/1/nvmlDeviceGetMemoryInfo_v2"
gpu_job 1 "$GPU" 0 0 "$(round_of 0)"
expect_equal "$(rows 'round(100.0 * busy_ns / watched_ns), round(energy_mj * 1e6 / energy_ns), peak_memory_bytes >> 20 FROM gpus WHERE number = 1')" '35.0|100.0|512'
expect_equal "$(rows granted, other_users, unmeasured FROM gpus)" '?|0|? ?|1|?'
expect_equal "$(rows visible_gpus, gpu_selector, used_gpus FROM processes)" '0-1|?|0'

step "Ranks that use a GPU in other ways, or none"
gpu_node nvidia 2
on=("${ON_GPU_NODE[@]}" "LD_PRELOAD=$COLLECTOR" "$GPU")
for _ in 1 2 3; do # on a loaded machine, the rounds may come too far apart to show that a rank used none
  rm -f ./*.db
  gpu_job 1 "$GPU" 1 0 stray=0 "$(round_of 0)" : -n 1 "${on[@]}" 1 0 child=1 "$(round_of 0)" "$(round_of 0)" "$(round_of 0)" \
    : -n 1 "${on[@]}" 0 0 list=mps "$(round_of 0)" : -n 1 "${on[@]}" 0 0 list=graphics select=1 "$(round_of 0)" \
    : -n 1 "${on[@]}" driver 0 "$(round_of 0)" : -n 1 "${on[@]}" none 0
  [[ $(rows used_gpus FROM processes WHERE rank = 4) == '?' ]] || break
done
expect_equal "$(rows visible_gpus, used_gpus, main_gpu FROM processes)" '0-1|0-1|1 0-1|1|1 0-1|0|0 1|1|1 0-1||? 0-1||?'

step "A granted GPU that no rank opens is idle"
gpu_node nvidia 2
gpu_job 1 SLURM_JOB_GPUS=1 "$GPU" none 0 "$(round_of 1)"
expect_equal "$(rows granted, busy_ns FROM gpus) $(rows used_gpus FROM processes)" '0|? 1|0 '

step "A job that may open no GPU never loads NVML"
gpu_node nvidia 2
rm "$GPU_ROOT"/dev/nvidia[01]
gpu_job 1 "$GPU" none 1.05 "await=$GPU_ROOT/sys/class/infiniband/mlx5_0/ports/1/state"
expect_equal "$(rows granted, busy_ns FROM gpus) $(rows visible_gpus, gpu_selector, used_gpus FROM processes)" '0|? 0|? |cgroup|'
[[ ! -e $GPU_ROOT/nvml/loaded_by ]] || fail "NVML was loaded"

step "Each rank may open only its own GPU, as under srun --gpus-per-task"
gpu_node nvidia 4
for own in 1 2; do
  cp -a "$GPU_ROOT" "$GPU_ROOT.$own"
  find "$GPU_ROOT.$own/dev" -name 'nvidia[0-9]' ! -name "nvidia$own" -delete
done
gpu_job 1 CUDA_VISIBLE_DEVICES=0 "RANKSCOPE_DEVICE_ROOT=$GPU_ROOT.1" "$GPU" 0 0 "await=$GPU_ROOT.1/nvml/1/uuid" : -n 1 \
  "${ON_GPU_NODE[@]}" "LD_PRELOAD=$COLLECTOR" CUDA_VISIBLE_DEVICES=0 "RANKSCOPE_DEVICE_ROOT=$GPU_ROOT.2" "$GPU" 0 0 \
  "await=$GPU_ROOT.2/nvml/2/uuid"
expect_equal "$(rows node, granted, 'busy_ns > 0', 'unmeasured IS NULL' FROM gpus)" '0|0|?|0 0|1|1|1 0|1|1|1 0|0|?|0'
expect_equal "$(rows visible_gpus, used_gpus FROM processes)" '1|1 2|2'

step "MIG, and calls that fail"
gpu_node nvidia 4
device_file nvml/0/mig/2/uuid MIG-12345678-aaaa
echo 15 >"$GPU_ROOT/nvml/1/nvmlDeviceGetHandleByPciBusId_v2"
echo 3 >"$GPU_ROOT/nvml/2/nvmlDeviceGetUtilizationRates"
echo 4 >"$GPU_ROOT/nvml/3/nvmlDeviceGetComputeRunningProcesses"
gpu_job 1 CUDA_VISIBLE_DEVICES=MIG-12345678-aaaa "$GPU" 0 0 list=mig/2/compute "$(round_of 0)" : -n 1 \
  "${ON_GPU_NODE[@]}" "LD_PRELOAD=$COLLECTOR" "$GPU" 3 0 "$(round_of 0)"
expect_equal "$(rows partitioned, 'busy_ns >= 0', 'memory_bytes > 0', 'energy_mj > 0' FROM gpus)" '1|?|?|1 0|?|?|? 0|?|1|1 0|1|1|1'
expect_equal "$(sql 'SELECT unmeasured FROM gpus')" 'NVML gives no utilization under MIG
NVML gives no access to it (GPU is lost)
NVML gives no utilization (Not Supported)
NVML gives no list of processes (Insufficient Permissions)'
expect_equal "$(rows visible_gpus, used_gpus, gpu_memory_bytes FROM processes)" "0|0|$GIB 0-3|?|?"

# expect_unknown REASON [VARIABLE=VALUE...]: the rest of the run is whole.
expect_unknown() {
  local seconds
  for seconds in 0 2 10; do # nothing shows when the failure has come, and a loaded machine takes longer
    rm -f ./*.db
    gpu_job 1 "${@:2}" "$GPU" 0 $seconds "await=$GPU_ROOT/sys/class/infiniband/mlx5_0/ports/1/state"
    [[ $(rows unmeasured FROM gpus) != "$1" ]] || break
  done
  expect_equal "$(rows busy_ns, energy_mj, peak_memory_bytes, unmeasured FROM gpus)" "?|?|?|$1"
  expect_equal "$(rows ending, visible_gpus, used_gpus FROM processes) $(rows sent_bytes FROM nics)" 'finalized|0|? 0 0'
}

step "No library"
gpu_node nvidia 1
echo 'not a library' >"$GPU_ROOT/libnvidia-ml.so.1"
expect_unknown "NVIDIA's library libnvidia-ml.so.1 cannot be loaded" "LD_LIBRARY_PATH=$GPU_ROOT"

step "No driver"
echo 9 >"$GPU_ROOT/nvml/nvmlInit_v2"
expect_unknown 'NVML gives no access to it (Driver Not Loaded)'

step "A call that crashes"
gpu_node nvidia 1
echo crash >"$GPU_ROOT/nvml/nvmlDeviceGetUtilizationRates"
expect_unknown 'NVML crashed'

step "A call that hangs from the start, or later"
gpu_node nvidia 1
hang="echo hang >$GPU_ROOT/nvml/nvmlDeviceGetUtilizationRates"
await_hang="until rm $GPU_ROOT/nvml/hangs 2>/dev/null; do sleep 0.05; done"
gpu_job 1 "$GPU" 0 0 "$(round_of 0)" "then=$hang; $await_hang; sleep 2.1"
expect_equal "$(rows 'busy_ns > 0', unmeasured FROM gpus) $(rows used_gpus FROM processes)" '1|its driver stopped answering 0'
rm ./*.db
gpu_job 1 "$GPU" 0 0 "then=$await_hang"
expect_equal "$(rows busy_ns, unmeasured FROM gpus) $(rows used_gpus FROM processes)" '?|its driver had not answered yet ?'
expect_nvml_unloaded
rm ./*.db # the rank may have used the GPU while the driver did not answer
gpu_job 1 "$GPU" driver 0 "then=$await_hang; sleep 2.4; rm $GPU_ROOT/nvml/nvmlDeviceGetUtilizationRates" "$(round_of 0)"
expect_equal "$(rows busy_ns, unmeasured FROM gpus) $(rows used_gpus FROM processes)" '0|? ?'

step "In a container, the driver's pids may be the host's"
if unshare --map-root-user --pid --fork --mount-proc true 2>/dev/null; then
  gpu_node nvidia 1
  echo 100000 >"$GPU_ROOT/nvml/pid_offset"
  export -f bare launch
  # As the root of its namespace, mpirun would take the real root's directory in /tmp.
  TMPDIR=$SCRATCH expect_status 0 unshare --map-root-user --pid --fork --mount-proc bash -c 'launch "$@"; exit' bash \
    openmpi 1 "${ON_GPU_NODE[@]}" "$GPU" 0 0 "$(round_of 0)"
  expect_equal "$(rows 'busy_ns > 0', other_users FROM gpus) $(rows visible_gpus, used_gpus FROM processes)" '1|? 0|?'
else
  echo "SKIP: a container needs namespaces, which cannot be made here"
fi
