#!/usr/bin/env bash
# A user who is not root clones the last commit, builds it without PAPI, installs it and runs the main job.
# shellcheck disable=SC2086
# shellcheck source=tests/support/installed.sh
source "$(dirname "$0")/../support/installed.sh"

need_command git
[[ -e $SOURCE/.git ]] || skip "this is no git checkout"
git -c advice.detachedHead=false clone --quiet "file://$SOURCE" clone
mkdir job

user() {
  if ((EUID == 0)); then
    HOME=$SCRATCH setpriv --reuid 65534 --regid 65534 --clear-groups "$@"
  else
    "$@"
  fi
}
((EUID != 0)) || chown -R 65534:65534 "$SCRATCH"

expect_status 0 user cmake -S clone -B build -DBUILD_TESTING=OFF -DRANKSCOPE_PAPI=OFF -DRANKSCOPE_WERROR=ON -DCMAKE_BUILD_TYPE=Release
expect_status 0 user cmake --build build --parallel "$(nproc)"
expect_status 0 user cmake --install build --prefix "$SCRATCH/prefix"
rm -rf clone build
expect_no_text <(readelf --dynamic prefix/bin/* prefix/lib/*.so prefix/lib/rankscope/*) libpapi

cd job
RANKSCOPE_EVENTS=perf::TASK-CLOCK expect_status 0 user "$SCRATCH/prefix/bin/rankscope" run -- $JOB
expect_main_job user "$SCRATCH/prefix/bin/rankscope"
expect_text <(sql "SELECT refusal FROM events WHERE name = 'perf::TASK-CLOCK'") PAPI
