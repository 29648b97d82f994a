# shellcheck shell=bash
# Sourced by the checks that run in the guest, in place of launch.sh.
# shellcheck source=tests/support/launch.sh
source "$(dirname "${BASH_SOURCE[0]}")/../support/launch.sh"
# shellcheck source=tests/support/mpi_checks.sh
source "$SOURCE/tests/support/mpi_checks.sh"
# shellcheck source=tests/support/portable_checks.sh
source "$SOURCE/tests/support/portable_checks.sh"

# build_samples MPI NAME...: the cross-build has no mpicc.
build_samples() {
  local name
  mkdir -p "$SAMPLES/$1"
  for name in "${@:2}"; do
    "mpicc.$1" -O2 -g -fopenmp -D_GNU_SOURCE -I"$SOURCE" "$SOURCE/samples/$name.c" -o "$SAMPLES/$1/$name"
  done
}
