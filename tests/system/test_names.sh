#!/usr/bin/env bash
# Names of functions in libraries of every kind. Each is unloaded before the next, which takes its addresses.
# shellcheck disable=SC2016
# shellcheck source=tests/support/sampling.sh
source "$(dirname "$0")/../support/sampling.sh"
need_command g++ gfortran clang objcopy nm
[[ -x $BUILD/lib/rankscope/rankscope-names ]] || skip "the build has no libdw"

# library NAME FLAGS...: builds NAME.so, with the function NAME_hidden.
library() {
  "${COMPILER:-gcc}" -O2 -shared -fPIC -D_GNU_SOURCE -I"$SOURCE" "-DHIDDEN=$1_hidden" "$HOT/library.c" -o "$1.so" "${@:2}"
}

# split NAME DEBUG_FILE
split() {
  objcopy --only-keep-debug --compress-debug-sections "$1.so" "$2"
  objcopy --strip-all --add-gnu-debuglink="$2" "$1.so"
}

# Each of its two functions has 80 ms.
expect_library() {
  expect_code "[.functions[] | select(.module == \"$1.so\" and .mean_s > 0.03) | [.name, .line]] | sort == $2"
}
WORK=$(line_of "$HOT/library.c" 'void work(') HIDDEN=$(line_of "$HOT/library.c" 'void HIDDEN(')

step "languages, and files that are stripped, split, stale or damaged"
library debug -g
COMPILER=clang library clang -g
library symbols
library bare -fno-asynchronous-unwind-tables
library stripped
offset=$((0x$(nm stripped.so | awk '/stripped_hidden/ { print $1 }')))
strip stripped.so
library split -g && mkdir .debug && split split .debug/split.debug
library summed -g -Wl,--build-id=none && split summed summed.debug
library stale -g && split stale stale.debug && cp .debug/split.debug stale.debug
library damaged -g
head -c 3000 /dev/zero | tr '\0' '\377' >noise
objcopy --update-section .debug_info=noise --update-section .debug_abbrev=noise damaged.so
g++ -O2 -g -shared -fPIC -I"$SOURCE" "$HOT/library.cpp" -o cxx.so
gfortran -O2 -g -shared -fPIC "$HOT/library.f90" -o fortran.so
sampled 0 1 "$SCRATCH/app" load ./*.so

for name in clang debug split summed; do
  expect_library $name "[[\"${name}_hidden\", $HIDDEN], [\"work\", $WORK]]"
done
for name in symbols bare damaged; do
  expect_library $name "[[\"${name}_hidden\", null], [\"work\", null]]"
done
for name in stripped stale; do
  expect_library $name '[[null, null], ["work", null]]'
done
expect_code "[.functions[] | select(.module == \"stripped.so\" and .name == null and .mean_s > 0.03).offset] == [$offset]"
expect_code "fn(\"mesh::Grid<double>::smooth<2>\").line == $(line_of "$HOT/library.cpp" 'Real smooth(')"
expect_code "fn(\"ocean::advect\").line == $(line_of "$HOT/library.f90" 'subroutine advect')"
expect_code "fn(\"diffuse\").line == $(line_of "$HOT/library.f90" 'subroutine diffuse')"

rm ./*.so
rankscope code run.db --all >text
expect_text text "debug_hidden +debug.so +library.c:$HIDDEN "
expect_text text "stripped.so\+0x$(printf %x $offset) "

step "a program that is deleted keeps its names, and a library that is replaced gets no others"
cp "$SCRATCH/app" app
library old -g
library new -g
sampled 0 1 ./app load '!rm app' ./old.so '!mv new.so old.so'
expect_code 'time("new_hidden") == 0 and ([.modules[] | select(.name == "old.so").mean_s] | add) > 0.1'
cp "$SCRATCH/app" app
rm run.db
sampled 0 1 ./app steps '!rm app'
expect_code 'fn("dense").line > 0'
expect_equal "$(sql "SELECT DISTINCT c.function, i.function, i.line FROM code_places c JOIN inliners i ON place = c.id
  WHERE c.line = $(line_of "$HOT/main.c" MPI_Bcast)")" "run_steps|main|$(line_of "$HOT/main.c" 'run_steps();')"

step "a search that never ends holds the job up for a moment, and loses only names"
printf '#!/bin/sh\nexec setpriv --pdeathsig KILL sleep 8\n' >"$SCRATCH/lib/rankscope/rankscope-names"
library slow -g
began=$SECONDS
sampled 0 1 "$SCRATCH/app" load ./slow.so
((SECONDS - began < 6)) || fail "the job took $((SECONDS - began)) s"
expect_code '.run.state == "finished" and .modules[0].name == "slow.so" and all(.functions[]; .name == null)'
rankscope code run.db >text
expect_text text 'had not been looked up'
