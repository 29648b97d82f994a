# shellcheck shell=bash
# Sourced after launch.sh: stages a node with GPUs for a real job.
#
#   gpu_node nvidia 4
#   CUDA_VISIBLE_DEVICES=0 launch openmpi 2 "${ON_GPU_NODE[@]}" "$(program openmpi gpu)" 0 1.5
#
# The node has this machine's CPUs in two sockets. The first half of its GPUs and mlx5_0 are on socket 0, and the
# rest and mlx5_1 on socket 1. Its drivers' files lie below $GPU_ROOT. tests/programs/gpu.c uses the GPUs, and
# tests/programs/nvml.c says how to make NVML fail.

# Skips without NVIDIA's header, which scripts/test fetches.
build_nvml() {
  local directory
  [[ ! -f $SCRATCH/nvml/libnvidia-ml.so.1 ]] || return 0
  for directory in "${NVML_INCLUDE:-}" "$BUILD"/nvml/targets/*/include /usr/local/cuda/include /usr/include; do
    [[ -f $directory/nvml.h ]] || continue
    mkdir "$SCRATCH/nvml"
    cc -shared -fPIC -D_GNU_SOURCE -Wall -Werror -isystem "$directory" "$SOURCE/tests/programs/nvml.c" \
      -o "$SCRATCH/nvml/libnvidia-ml.so.1"
    return
  done
  skip "NVIDIA's nvml.h is missing: set NVML_INCLUDE, or install micromamba for scripts/test to fetch it"
}

# device_file PATH TEXT
device_file() {
  [[ -d $GPU_ROOT/${1%/*} ]] || mkdir -p "$GPU_ROOT/${1%/*}"
  printf '%b\n' "${2:-}" >"$GPU_ROOT/$1"
}

gpu_address() {
  printf '0000:%02x:00.0' $((0x10 + $1))
}

stage_nvidia() {
  local uuid=GPU-$1$1$1$1aaaa-bbbb-cccc-dddd-eeeeeeeeeeee
  device_file dev/nvidiactl
  device_file "dev/nvidia$1"
  device_file "proc/driver/nvidia/gpus/$2/information" "Model: \t\t Staged A100\nGPU UUID: \t $uuid\nDevice Minor: \t $1"
  device_file "nvml/$1/uuid" "$uuid"
  mkdir "$GPU_ROOT/nvml/$1/"{compute,mps,graphics}
  ln -s "$1" "$GPU_ROOT/nvml/$2"
}

stage_drm() {
  device_file "dev/dri/renderD$((128 + $1))"
  device_file "sys/bus/pci/devices/$2/drm/renderD$((128 + $1))/dev"
  device_file "sys/bus/pci/devices/$2/power/runtime_status" active
}

stage_amd() {
  local device=sys/bus/pci/devices/$2 nodes=sys/class/kfd/kfd/topology/nodes
  stage_drm "$@"
  device_file dev/kfd
  device_file "$device/product_name" 'Staged MI210'
  device_file "$device/gpu_busy_percent" 0
  device_file "$device/mem_info_vram_total" $((64 << 30))
  device_file "$device/mem_info_vram_used" $((10 << 20))
  device_file "$device/hwmon/hwmon$1/power1_average" 100000000
  device_file "$nodes/0/gpu_id" 0
  device_file "$nodes/$(($1 + 1))/gpu_id" $((1000 + $1))
  device_file "$nodes/$(($1 + 1))/properties" \
    "simd_count 416\nlocation_id $(((0x10 + $1) << 8))\ndomain 0\ndrm_render_minor $((128 + $1))\nunique_id $((0xabc0 + $1))"
  mkdir -p "$GPU_ROOT/sys/class/kfd/kfd/proc"
}

stage_intel() {
  stage_drm "$@"
  device_file "sys/bus/pci/devices/$2/drm/card$1/gt/gt0/id" 0
  device_file "sys/bus/pci/devices/$2/drm/card$1/gt/gt1/id" 1
}

stage_nic() {
  local port=sys/class/infiniband/mlx5_$1/ports/1
  device_file "dev/infiniband/uverbs$1"
  device_file "sys/bus/pci/devices/0000:8$1:00.0/infiniband_verbs/uverbs$1/ibdev" "mlx5_$1"
  device_file "$port/state" '4: ACTIVE'
  device_file "$port/counters/port_xmit_data" 1000
  device_file "$port/counters/port_rcv_data" 1000
}

# socket_devices SOCKET PCI_TYPE COUNT: as hwloc's XML.
socket_devices() {
  local gpu
  for ((gpu = 0; gpu < $3; gpu++)); do
    ((gpu * 2 / $3 != $1)) || echo -n "<object type=\"PCIDev\" pci_busid=\"$(gpu_address $gpu)\" pci_type=\"$2 [0000:0000] 00\"/>"
  done
  echo -n "<object type=\"PCIDev\" pci_busid=\"0000:8$1:00.0\" pci_type=\"0207 [15b3:101b] [0000:0000] 00\">"
  echo "<object type=\"OSDev\" name=\"mlx5_$1\" osdev_type=\"3\"/></object>"
}

# gpu_node nvidia|amd|intel COUNT: a new node. ON_GPU_NODE is then the words to put before the program.
gpu_node() {
  local gpu cpus
  local -A types=([nvidia]='0302 [10de:20b0]' [amd]='0380 [1002:740f]' [intel]='0380 [8086:0bd5]')
  need_command lstopo-no-graphics
  [[ $1 != nvidia ]] || build_nvml
  GPU_ROOT=$(realpath "$(mktemp -d -p "$SCRATCH")")
  for ((gpu = 0; gpu < $2; gpu++)); do
    "stage_$1" $gpu "$(gpu_address $gpu)"
  done
  stage_nic 0
  stage_nic 1
  cpus=$(nproc --all)
  lstopo-no-graphics --input "pack:2 [numa] core:$(((cpus + 1) / 2)) pu:1" --of xml - |
    awk -v first="$(socket_devices 0 "${types[$1]}" "$2")" -v second="$(socket_devices 1 "${types[$1]}" "$2")" \
      '/^    <\/object>/ { print sockets++ ? second : first } { print }' >"$GPU_ROOT/node.xml"
  # shellcheck disable=SC2034
  ON_GPU_NODE=(env "RANKSCOPE_DEVICE_ROOT=$GPU_ROOT" "HWLOC_XMLFILE=$GPU_ROOT/node.xml" "LD_LIBRARY_PATH=$SCRATCH/nvml")
}

# gpu_job RANKS [VARIABLE=VALUE...] PROGRAM ARGS...: it must end well and quietly.
gpu_job() {
  expect_status 0 launch openmpi "$1" "${ON_GPU_NODE[@]}" "${@:2}"
  expect_no_text "$ERR" .
  expect_one_run
}

# rows WORDS...: the answer to SELECT WORDS on one line, with ? for NULL.
rows() {
  sqlite3 -readonly -nullvalue '?' ./*.db "SELECT $*" | paste -sd ' '
}

# Every process that loaded NVML ends soon, whether or not anything reaps it.
expect_nvml_unloaded() {
  local pids
  pids=$(paste -sd , "$GPU_ROOT/nvml/loaded_by")
  for _ in {1..100}; do
    [[ $(ps -o state= -p "$pids") == *[A-Y]* ]] || return 0
    sleep 0.1
  done
  fail "one of the processes $pids still has NVML"
}
