#!/usr/bin/env bash
# GPUs and network cards in every format, from generated runs.
# shellcheck source=tests/support/lib.sh
source "$(dirname "$0")/../support/lib.sh"
PATH=$BUILD/tests:$PATH
NODE=(--hardware "pack:2 numa:1 core:2 pu:1")

step "a job without GPUs hears nothing of them"
make_run --slurm run.db
expect_status 0 rankscope report run.db --all
expect_no_text "$OUT" 'GPU|Energy|[Nn]etwork card'
expect_status 0 rankscope report run.db --format json
expect_json "$OUT" '.devices.gpus == [] and .devices.gpu_energy_j == null and .resources.granted_gpu_hours == 0'
expect_status 0 rankscope resources run.db --format csv --table gpus
expect_equal "$(cut -d, -f1-3 "$OUT")" host,gpu,address

step "a healthy job: 8 GPUs for 60 s, each 80% busy"
make_run --ranks 8 --nodes 2 --gpus 4 --slurm "${NODE[@]}" run.db
expect_status 0 rankscope report run.db --fail-on warning
expect_text "$OUT" '^Time: .* waiting for a GPU \(g\)'
expect_text "$OUT" '^  GPUs +8 used, of 8 granted; busy 80% of the time'
expect_text "$OUT" '^  Ask for .* 4 GPUs per node'
expect_status 0 rankscope report run.db --expand devices,resources
expect_text "$OUT" '^  node2 +3 +0000:16:00.0 +1 +2-3 +4-7 +used +7 +80% +2 GiB$'
expect_text "$OUT" '480.0 GPU-seconds held, 384.0 busy and 96.0 wasted'
rankscope report run.db --format json >report.json
expect_json report.json '[.devices.ranks[].used_gpus] == ["0", "1", "2", "3", "0", "1", "2", "3"]'
expect_json report.json '.devices.ranks[5].gpu_wait_s / .ranks[5].useful_s | near(0.8; 0.001)'
expect_json report.json '.devices | .ranks_per_gpu == 1 and (.gpu_energy_j | near(8 * 250 * 60.1; 1))'
expect_status 0 rankscope resources run.db --format csv --table nics
expect_equal "$(cut -d, -f1,2 "$OUT" | xargs)" "host,name node1,mlx5_0 node1,mlx5_1 node2,mlx5_0 node2,mlx5_1"

step "every key is documented"
cat "$SOURCE/docs/gpus.md" >manual
rankscope report "$OLDPWD/run.db" --format json | jq -r '[.devices | paths[] | strings] | unique[]' >keys
expect_text keys '^gpu_wait_s$'
expect_equal "$(while read -r key; do grep -Fq "\`$key\`" manual || echo "$key"; done <keys)" ""

step "under MIG, utilization is unknown"
make_run --ranks 4 --gpus 1 --gpu-use mig --slurm run.db
expect_status 0 rankscope report run.db --expand devices --fail-on warning
expect_text "$OUT" 'Unknown +NVML gives no utilization under MIG'
expect_status 0 rankscope report run.db --format json
expect_json "$OUT" '.devices.gpus[0].utilization == null and .resources.wasted_gpu_hours == null'

step "many nodes take no more lines than two"
make_run --ranks 8 --nodes 2 --gpus 4 --gpu-use piled "${NODE[@]}" small.db
make_run --ranks 800 --nodes 200 --gpus 4 --gpu-use piled "${NODE[@]}" large.db
expect_status 0 rankscope report large.db
expect_equal "$(grep -c GPU "$OUT")" "$(rankscope report small.db | grep -c GPU)"
expect_status 0 rankscope resources large.db
expect_text "$OUT" 'nodes that differ, and leaves out 199 nodes'
