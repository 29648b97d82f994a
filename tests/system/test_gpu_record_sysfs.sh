#!/usr/bin/env bash
# What real jobs record from staged files of the kernel: AMD's and Intel's GPUs, network cards and energy.
# shellcheck source=tests/support/launch.sh
source "$(dirname "$0")/../support/launch.sh"
# shellcheck source=tests/support/gpu_node.sh
source "$SOURCE/tests/support/gpu_node.sh"
GPU=$(program openmpi gpu)

round_of() {
  echo "await=$GPU_ROOT/sys/bus/pci/devices/$(gpu_address "$1")/power/runtime_status"
}

step "AMD"
gpu_node amd 4
gpu_job 2 SLURM_STEP_GPUS=1,2,3 ROCR_VISIBLE_DEVICES=3,1 "$GPU" rank 0 "$(round_of 1)"
expect_equal "$(rows model, number, granted, 'busy_ns > 0', 'round(energy_mj * 1e6 / energy_ns)', 'peak_memory_bytes >> 20' FROM gpus)" \
  'Staged MI210|0|0|?|?|? Staged MI210|1|1|1|100.0|1024 Staged MI210|2|1|0|100.0|10 Staged MI210|3|1|1|100.0|1024'
expect_equal "$(rows visible_gpus, gpu_selector, used_gpus, 'gpu_memory_bytes >> 20' FROM processes)" \
  '1,3|ROCR_VISIBLE_DEVICES|3|1024 1,3|ROCR_VISIBLE_DEVICES|1|1024'

step "A rank that is killed keeps what it used"
gpu_node amd 2
# shellcheck disable=SC2016
expect_status 137 launch openmpi 1 "${ON_GPU_NODE[@]}" "$GPU" 1 0 "$(round_of 0)" 'then=kill -9 $PPID'
for _ in {1..300}; do # the launcher does not wait for the monitor of a killed rank
  ! compgen -G './*.db' >/dev/null || break
  sleep 0.1
done
expect_equal "$(rows exit_signal, used_gpus FROM processes)" '9|1'

step "Intel"
gpu_node intel 2
gpu_job 1 ZE_FLAT_DEVICE_HIERARCHY=FLAT ZE_AFFINITY_MASK=3 "$GPU" 1 0 "$(round_of 0)"
expect_equal "$(rows vendor, number, busy_ns, unmeasured FROM gpus LIMIT 1)" 'intel|?|?|its driver gives no utilization'
expect_equal "$(rows visible_gpus, used_gpus FROM processes)" '1|1'

step "Network cards and energy, on a node without GPUs"
gpu_node amd 0
port=sys/class/infiniband/mlx5_1/ports/1
device_file sys/cray/pm_counters/energy '1000 J'
round=await=$GPU_ROOT/$port/state
gpu_job 1 "$GPU" none 1.05 nic=1 "$round" \
  "then=cd $GPU_ROOT; echo 1250 >new; mv new $port/counters/port_xmit_data; echo 1007 J >new; mv new sys/cray/pm_counters/energy" "$round"
expect_equal "$(rows name, numa, up, sent_bytes, received_bytes FROM nics)" 'mlx5_0|0|1|0|0 mlx5_1|1|1|1000|0'
expect_equal "$(rows energy_mj, cpu_energy_mj FROM nodes) $(rows used_nics, used_gpus FROM processes)" '7000|? 1|?'

step "RANKSCOPE_DEVICES=0"
gpu_node amd 1
gpu_job 1 RANKSCOPE_DEVICES=0 "$GPU" 0 1.2
expect_equal "$(rows '(SELECT count(*) FROM gpus), (SELECT count(*) FROM nics), used_gpus FROM processes')" '0|0|?'
