#!/usr/bin/env bash
# The tarball and the .deb each run the main job. Neither is installed on the machine.
# shellcheck disable=SC2086
# shellcheck source=tests/support/installed.sh
source "$(dirname "$0")/../support/installed.sh"

step "the tarball"
cpack --config "$BUILD/CPackConfig.cmake" -G TGZ -B "$SCRATCH/packages" >/dev/null
mkdir "$SCRATCH/tarball"
tar -xf "$SCRATCH"/packages/*.tar.gz -C "$SCRATCH/tarball" --strip-components 1
expect_status 0 "$SCRATCH/tarball/bin/rankscope" run -- $JOB
expect_main_job "$SCRATCH/tarball/bin/rankscope"

step "the .deb"
need_command dpkg-deb dpkg-shlibdeps file
cpack --config "$BUILD/CPackConfig.cmake" -G DEB -B "$SCRATCH/packages" >/dev/null
dpkg-deb --field "$SCRATCH"/packages/*.deb Depends >"$OUT"
for library in libc6 libhwloc libsqlite3 libyaml libyajl; do expect_text "$OUT" $library; done
[[ ! -e $BUILD/lib/rankscope/counters.so ]] || expect_text "$OUT" libpapi
expect_no_text "$OUT" mpi
dpkg-deb --extract "$SCRATCH"/packages/*.deb "$SCRATCH/deb"
expect_status 0 "$SCRATCH/deb/usr/bin/rankscope" run -- $JOB
expect_main_job "$SCRATCH/deb/usr/bin/rankscope"

step "the bare name, with the .deb laid over /usr in a private mount namespace"
# shellcheck disable=SC2016
with_package() {
  unshare --mount sh -c 'mount -t overlay overlay -o "lowerdir=$0:/usr" /usr && exec "$@"' "$SCRATCH/deb/usr" "$@"
}
with_package true || skip "needs root, and overlay mounts"
expect_status 0 with_package ${JOB/ / -x LD_PRELOAD=libcollect.so }
expect_main_job with_package /usr/bin/rankscope
