#!/usr/bin/env bash
# The report of a badly bound hybrid run with one slow rank: its figures, and everything a reader can do.
# shellcheck source=tests/browser/lib.sh
source "$(dirname "$0")/lib.sh"

make_run --ranks 32 --nodes 4 --threads 2 --hardware "pack:2 numa:2 core:4 pu:2" \
  --cyclic --badly-bound --slow 11 --counters --slurm run.db
pages run
browse figures
browse controls
