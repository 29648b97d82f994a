#!/usr/bin/env bash
# Merges the parts of 10,000 and 100,000 ranks, a part to 100 ranks; with RANKS set, of that many alone.
# It first asks for their status, as of a job that runs. TABLES is as for reports.sh.
# shellcheck source=tests/support/lib.sh
source "$(dirname "$0")/../support/lib.sh"

read -ra tables <<<"${TABLES---samples --sites}"

measure() {
  command time -f "$1 $ranks ranks: %e s, %U + %S s of CPU, %M KiB" rankscope "$@" >/dev/null
}

for ranks in ${RANKS:-10000 100000}; do
  "$BUILD/tests/make_run" --ranks "$ranks" "${tables[@]}" --parts parts.db
  measure status --watch parts.db # which merges nothing, and ends with the job
  measure merge parts.db.parts -o run.db
  rm -r ./*
done
