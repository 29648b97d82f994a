#!/usr/bin/env bash
# An installed prefix works wherever it is moved, by itself and as a module.
# shellcheck disable=SC2086
# shellcheck source=tests/support/installed.sh
source "$(dirname "$0")/../support/installed.sh"

cmake --install "$BUILD" --prefix "$SCRATCH/first" >/dev/null
PREFIX=$(pwd -P)/moved
mv first "$PREFIX"

step "moved, and called through a link"
ln -s "$PREFIX/bin/rankscope" "$SCRATCH/link"
expect_equal "$("$SCRATCH/link" --collector-path)" "$PREFIX/lib/libcollect.so"
expect_status 0 "$SCRATCH/link" run -- $JOB
expect_main_job "$SCRATCH/link"
for file in "$PREFIX"/bin/* "$PREFIX"/lib/*.so "$PREFIX"/lib/rankscope/*; do
  expect_no_text <(readelf --dynamic "$file") "$BUILD|first"
done
zcat "$PREFIX/share/man/man1/rankscope.1.gz" >"$OUT"
expect_text "$OUT" "^.TH RANKSCOPE 1 .*$("$SCRATCH/link" --version)"
cmp "$SOURCE/LICENSE" "$PREFIX/share/doc/rankscope/copyright"
for file in rankscope.h rankscope.f90; do cmp "$SOURCE/include/$file" "$PREFIX/include/$file"; done

step "a path that LD_PRELOAD cannot hold"
cp -r "$PREFIX" "a b"
expect_status 2 "a b/bin/rankscope" run -- touch ran
expect_text "$ERR" "cannot hold a path with a space"

step "the module, and the bare name"
need_command modulecmd
eval "$(MODULEPATH=$PREFIX/share/modulefiles modulecmd bash load rankscope)"
expect_equal "$(command -v rankscope)" "$PREFIX/bin/rankscope"
expect_status 0 ${JOB/ / -x LD_PRELOAD=libcollect.so }
expect_main_job
