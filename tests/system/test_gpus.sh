#!/usr/bin/env bash
# Real jobs on a staged GPU node: each mistake is found, and its corrected line cures it.
# shellcheck source=tests/support/launch.sh
source "$(dirname "$0")/../support/launch.sh"
# shellcheck source=tests/support/gpu_node.sh
source "$SOURCE/tests/support/gpu_node.sh"
need_command mpicc.openmpi mpicc.mpich

step "spinning in the driver is not computing"
cc -O2 -shared -fPIC -DDRIVER "$SOURCE/tests/programs/driver_wait.c" -o "$SCRATCH/libcuda.so.1"
expect_status 0 launch mpich 1 "$(program mpich driver_wait "$SCRATCH/libcuda.so.1")"
report_json
if jq -e '.functions | length > 0' "$JSON" >/dev/null; then
  expect_json "$JSON" '.account.parts | map({(.name): .mean_s}) | add | .gpu_wait | near(0.9; 0.2)'
  expect_text <(rankscope report) 'of the useful time is waiting for a GPU'
else
  echo "left out: this kernel gives no samples"
fi

# The staged node's two sockets are halves of all this machine's CPUs.
need_cores 2
(($(nproc) * 2 > $(nproc --all) + 1)) || skip "may not run on both halves of the CPUs"

gpu_findings() {
  report_json
  jq -r '[.findings[].id | select(startswith("gpu-"))] | join(" ")' "$JSON"
}

# cured MPI FINDING DEVICE [VARIABLE=VALUE...]: ranks with a core each make the mistake, and then run its line.
# They stay until the monitor has read the GPUs, however loaded the machine is.
cured() {
  local mpi=$1 id=$2 app line
  step "$id under $mpi"
  gpu_node amd 2
  app=$(program "$mpi" gpu)
  # A line would hide the values of these variables.
  printf '#!/bin/bash\nexec %s "$@"\n' "$(printf '%q ' "${ON_GPU_NODE[@]}" "${@:4}")" >on_node
  chmod +x on_node
  expect_status 0 launch "$mpi" "${RANKS:-2}" -bind-to core ./on_node "$app" "$3" "${WORK_S:-0.2}" \
    "await=$GPU_ROOT/sys/bus/pci/devices/$(gpu_address 0)/power/runtime_status"
  expect_text <(gpu_findings) "^$id"
  line=$(jq -r --arg id "$id" '.findings[] | select(.id == $id).launch_line' "$JSON")
  rm ./*.db
  expect_status 0 timeout -k 5 120 sh -c "$line"
  expect_equal "$(gpu_findings)" ""
  expect_json "$JSON" '[.devices.gpus[] | [.use, .far_ranks]] == [["used", null], ["used", null]]'
}

cured openmpi gpu-shared 0
cured mpich gpu-far rank ROCR_VISIBLE_DEVICES=1,0
if [[ -n ${SLOW_TESTS:-} ]]; then
  cured mpich gpu-shared 0
  cured openmpi gpu-far rank ROCR_VISIBLE_DEVICES=1,0
  RANKS=1 WORK_S=1.5 cured openmpi gpu-idle rank SLURM_STEP_GPUS=0,1
fi
