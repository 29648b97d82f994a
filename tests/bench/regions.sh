#!/usr/bin/env bash
# What it costs to begin and end a region inside another, with and without the collector.
# shellcheck source=tests/support/launch.sh
source "$(dirname "$0")/../support/launch.sh"

mpicc.openmpi -O2 -I"$SOURCE" -I"${CUDA_HOME:-/usr/local/cuda}/include/nvtx3" "$SOURCE/tests/bench/regions.c" -o marks -ldl
bare openmpi 1 ./marks >without
launch openmpi 1 ./marks >with
paste without with | awk -F '\t' '{ printf "%-34s %7.1f ns per pair (bare %.1f ns)\n", $1, $4, $2 }'
