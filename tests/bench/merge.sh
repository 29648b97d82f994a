#!/usr/bin/env bash
# Merges the parts of 10,000 and 100,000 ranks, a part to 100 ranks; with RANKS set, of that many alone.
# shellcheck source=tests/support/lib.sh
source "$(dirname "$0")/../support/lib.sh"

for ranks in ${RANKS:-10000 100000}; do
  "$BUILD/tests/make_run" --ranks "$ranks" --parts parts.db
  command time -f "merge $ranks ranks: %e s, %M KiB" rankscope merge parts.db.parts -o run.db >/dev/null
  rm -r ./*
done
