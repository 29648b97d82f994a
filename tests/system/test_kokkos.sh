#!/usr/bin/env bash
# Kokkos's regions and kernels, with the Kokkos of Debian's Trilinos.
# shellcheck source=tests/support/launch.sh
source "$(dirname "$0")/../support/launch.sh"
# shellcheck source=tests/support/region_checks.sh
source "$SOURCE/tests/support/region_checks.sh"
need_command mpicxx.mpich
[[ -f /usr/include/trilinos/Kokkos_Core.hpp ]] || skip "libtrilinos-kokkos-dev is not installed"
kokkos=$SCRATCH/kokkos tool=$SCRATCH/tool.so
mpicxx.mpich -I/usr/include/trilinos "$SOURCE/tests/programs/kokkos.cpp" -o "$kokkos" -ltrilinos_kokkoscore
mpicc.mpich -shared -fPIC "$SOURCE/tests/programs/region_tool.c" -o "$tool"

for named in "" KOKKOS_PROFILE_LIBRARY=libcollect.so; do
  step "${named:-with no setting}"
  expect_status 0 launch mpich 2 env $named "$kokkos"
  expect_equal "$(sort -u "$ERR")" "$named"
  expect_regions
  expect_names "Kokkos::View::initialization Unlabelled fill region section sum"
  region region '.source == "kokkos" and .self_s < 0.02'
  region fill '.source == "kokkos-kernel" and .count == 2 and .busiest_rank == 1'
  expect_json "$JSON" '.region_notes == []'
done

step "a tool in the environment"
KOKKOS_PROFILE_LIBRARY=$tool expect_status 0 launch mpich 1 "$kokkos"
expect_text "$ERR" '^tool saw fill$'
report_json
expect_json "$JSON" '.regions == [] and (.region_notes[0] | test("left to the tool"))'

for way in "--kokkos-tools-library=$tool" own-tool; do
  step "a tool by ${way%%=*}"
  expect_status 0 launch mpich 1 "$kokkos" "$way"
  expect_text "$ERR" '^tool saw region$'
  report_json
  expect_json "$JSON" '.regions == []'
done

step "a Kokkos whose symbols are hidden is left alone, and the report says what to set"
cat >hidden.c <<'END'
#include <mpi.h>
#include <stdlib.h>
int main(void) { return getenv("KOKKOS_PROFILE_LIBRARY") || getenv("KOKKOS_TOOLS_LIBS") || MPI_Init(0, 0) || MPI_Finalize(); }
END
mpicc.mpich hidden.c -o hidden
expect_status 0 launch mpich 1 ./hidden
expect_status 0 rankscope report --all
expect_text "$OUT" 'KOKKOS_TOOLS_LIBS=libcollect.so'
expect_no_text "$OUT" 'KOKKOS_PROFILE_LIBRARY'
