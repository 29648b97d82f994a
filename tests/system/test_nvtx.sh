#!/usr/bin/env bash
# NVTX's ranges, with the headers of a CUDA toolkit. It needs no GPU.
# shellcheck source=tests/support/launch.sh
source "$(dirname "$0")/../support/launch.sh"
# shellcheck source=tests/support/region_checks.sh
source "$SOURCE/tests/support/region_checks.sh"
need_command mpirun.mpich
headers=$(find {"${CUDA_HOME:-/usr}",/usr/local/cuda*}/include/nvtx3 -maxdepth 0 -print -quit 2>/dev/null || true)
[[ $headers ]] || skip "NVTX's headers are not installed; CUDA_HOME may say where they are"
nvtx=$(program mpich nvtx "-I$headers" -ldl)

step "the program sees no change, and its child no variable"
expect_status 0 bare mpich 2 "$nvtx"
sort "$ERR" >"$SCRATCH/bare"
payload=$(grep -m 1 ^enabled "$ERR" || true)
expect_status 0 launch mpich 2 "$nvtx"
sort "$ERR" | diff "$SCRATCH/bare" -
expect_regions
expect_names "lib: registered${payload:+ payload} started whole été€"
expect_json "$JSON" 'all(.regions[]; .source == "nvtx" and .count == 2 and .unended == 0)'
[[ ! $payload ]] || expect_json "$JSON" '.region_notes[0] | test("RANKSCOPE_REGIONS=all")'

step "another tool comes first"
mpicc.mpich -shared -fPIC "$SOURCE/tests/programs/region_tool.c" -o "$SCRATCH/tool.so"
NVTX_INJECTION64_PATH=$SCRATCH/tool.so expect_status 0 launch mpich 1 "$nvtx"
expect_text "$ERR" '^tool saw NVTX$'
report_json
expect_json "$JSON" '.regions == [] and (.region_notes[0] | test("left to the tool"))'

step "ranges that the program must be asked for"
[[ $payload ]] || skip "the rest passed, but these headers have no nvtxDomainIsEnabled"
RANKSCOPE_REGIONS=all expect_status 0 launch mpich 1 "$nvtx"
expect_text "$ERR" '^enabled gave 1$'
report_json
expect_json "$JSON" '.region_notes == []'
