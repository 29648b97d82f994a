# shellcheck shell=bash
# Sourced by tests that launch real jobs, in place of lib.sh.
# shellcheck source=tests/support/lib.sh
source "$(dirname "${BASH_SOURCE[0]}")/lib.sh"

export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
# Shared memory and loopback only, and no search for networks that are not there.
export OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_oob_tcp_if_include=lo OMPI_MCA_osc=^ucx
export UCX_TLS=self,sm UCX_LOG_LEVEL=error
# An OpenCL driver that MPI_Init loads through hwloc would add 65 MiB to every rank, and breaks under ASan.
export HWLOC_PLUGINS_BLACKLIST=hwloc_opencl
export MINICLUSTER=$SOURCE/tests/support/minicluster MINISLURM=$SOURCE/tests/support/minislurm
# Built as $SAMPLES/<mpi>/<name>.
export SAMPLES=$BUILD/samples

need_command() {
  local name
  for name in "$@"; do
    command -v "$name" >/dev/null || skip "$name is not installed"
  done
}

need_cores() {
  (($(nproc) >= $1)) || skip "needs $1 cores"
}

need_cluster() {
  ((EUID == 0)) || skip "namespaces need root"
  need_command ip
  unshare --net --uts --mount --pid --fork --mount-proc true || skip "namespaces cannot be made here"
}

need_slurm() {
  need_cluster
  need_command slurmctld slurmd srun munged
}

# bare MPI RANKS ARGS...: mpirun of "openmpi" or "mpich", with a time limit.
bare() {
  local mpi=$1 ranks=$2 more=()
  shift 2
  [[ $mpi != openmpi ]] || more=(--oversubscribe)
  timeout -k 5 "${TIME_LIMIT:-120}" "mpirun.$mpi" "${more[@]}" -n "$ranks" "$@"
}

# launch MPI RANKS ARGS...: the same with the collector, and no other setting.
launch() {
  local mpi=$1 ranks=$2 preload=${PRELOAD:-$COLLECTOR}
  shift 2
  if [[ $mpi == openmpi ]]; then
    bare "$mpi" "$ranks" -x "LD_PRELOAD=$preload" "$@"
  else
    bare "$mpi" "$ranks" -genv LD_PRELOAD "$preload" "$@"
  fi
}

# program MPI NAME [FLAGS...]: builds tests/programs/NAME.c and prints the path of the result.
program() {
  local mpi=$1 name=$2 built
  shift 2
  built=$(mktemp -d -p "$SCRATCH")/$name
  "mpicc.$mpi" -O2 -pthread -D_GNU_SOURCE -I"$SOURCE" "$SOURCE/tests/programs/$name.c" -o "$built" "$@" >&2
  echo "$built"
}

# report_json [RUN]: leaves the report of RUN, or of the one run here, in $JSON.
export JSON=$SCRATCH/report.json
# shellcheck disable=SC2120
report_json() {
  rankscope report "$@" --format json >"$JSON"
}

# The directory holds one run and nothing else.
expect_one_run() {
  local files=(*)
  [[ ${#files[@]} == 1 && -f ${files[0]} && ${files[0]} == *.db ]] || fail "not one run: $(find . | tr '\n' ' ')"
}

# expect_one_line REGEX: all that the collector said on stderr.
expect_one_line() {
  expect_equal "$(grep -c '^rankscope: ' "$ERR")" 1
  expect_text "$ERR" "$1"
}

# sql QUERY: asks the one run here.
sql() {
  sqlite3 -readonly ./*.db "$1"
}
