#!/usr/bin/env bash
# The page's table of functions, and its flame graph.
# shellcheck source=tests/browser/lib.sh
source "$(dirname "$0")/lib.sh"

make_run --samples --ranks 8 --slow 3 run.db
pages run
browse code
