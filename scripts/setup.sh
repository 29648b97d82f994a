# shellcheck shell=bash
# Sourced by the other scripts: installs what is missing, and builds.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# shellcheck disable=SC2034
{
  BUILD_PACKAGES=(gcc libc6-dev make cmake pkg-config libhwloc-dev libsqlite3-dev libyaml-dev libyajl-dev
    libmetis-dev libdw-dev libpapi-dev libcunit1-dev openmpi-bin libopenmpi-dev)
  TEST_PACKAGES=(mpich libmpich-dev g++ gfortran clang libomp-dev jq sqlite3 bindfs faketime hwloc-nox papi-tools
    bsdutils time procps git valgrind)
  # Tests that need one of these are skipped without it, and say so.
  EXTRA_PACKAGES=(python3-mpi4py chromium firefox-esr fonts-dejavu-core file dpkg-dev man-db bash-completion
    environment-modules libtrilinos-kokkos-dev musl-tools)
  ROOT_PACKAGES=(iproute2 slurmctld slurmd slurm-client munge libpmix-dev)
  LINT_PACKAGES=(clang-format clang-tidy shellcheck flake8)
}
[[ $(uname -m) != x86_64 ]] || EXTRA_PACKAGES+=(gcc-aarch64-linux-gnu libc6-dev-arm64-cross)
command -v npm >/dev/null || EXTRA_PACKAGES+=(npm)

# install PACKAGE...: through sudo unless we are root. Fails, saying what to ask for, if it cannot.
install() {
  local package missing=() as_root=()
  command -v dpkg-query >/dev/null || return 0 # not Debian: CMake will name what it lacks
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${Status}' "$package" 2>/dev/null) == *"ok installed"* ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || as_root=(sudo)
  echo "Installing ${missing[*]}"
  if "${as_root[@]}" apt-get update -qq &&
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "${missing[@]}" >/dev/null; then
    return 0
  fi
  echo "Could not install them. Ask an administrator for: apt-get install ${missing[*]}" >&2
  return 1
}

# conda_install DIRECTORY PACKAGE...: from conda-forge, unless it holds them already.
conda_install() {
  [[ ! -f $1/packages || $(<"$1/packages") != "${*:2}" ]] || return 0
  echo "Getting ${*:2}"
  rm -rf "$1"
  micromamba create --quiet --yes --prefix "$1" --override-channels --channel conda-forge "${@:2}" &&
    echo "${*:2}" >"$1/packages"
}

# The page's test and lint tools. The product needs none of them.
install_node_tools() {
  [[ node_modules/.package-lock.json -nt package-lock.json ]] || npm ci --no-audit --no-fund --loglevel=error
}

# configure DIRECTORY [CMAKE_OPTION...]
configure() {
  cmake -S . -B "$@" --log-level=WARNING >/dev/null
}

# build DIRECTORY [TARGET...]
build() {
  echo "Building in $1/"
  cmake --build "$1" --parallel "$(nproc)" ${2:+--target "${@:2}"} >"$1/build.log" 2>&1 || {
    tail -n 60 "$1/build.log" >&2
    return 1
  }
}
