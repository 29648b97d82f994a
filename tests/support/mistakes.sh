# shellcheck shell=bash
# Binding mistakes that two cores can stage, and a way to try the fix that the report suggests.
# shellcheck source=tests/support/launch.sh
source "$(dirname "${BASH_SOURCE[0]}")/launch.sh"

# mistakes LAUNCHER: prints "FINDING|NAME|COMMAND", one per line. Every job has three CPU-seconds of work.
mistakes() {
  local open=$SAMPLES/openmpi/crunch mpich=$SAMPLES/mpich/crunch
  case $1 in
    openmpi)
      cat <<EOF
ranks-share-cpu|two ranks on one core|OMP_NUM_THREADS=1 mpirun.openmpi -n 2 --cpu-set 0 --bind-to core:overload-allowed $open
ranks-share-cpu|taskset before the program|OMP_NUM_THREADS=1 mpirun.openmpi -n 2 taskset -c 0 $open
ranks-share-cpu|modifiers that the line needs|OMP_NUM_THREADS=1 mpirun.openmpi --host localhost:1 --map-by slot:PE=1,OVERSUBSCRIBE -n 2 taskset -c 0 $open
threads-share-cpu|two teams and a list of variables|mpirun.openmpi --mca mca_base_env_list OMP_NUM_THREADS=2 -n 2 --bind-to core $open
threads-share-cpu|OpenMP team on one core|OMP_NUM_THREADS=2 mpirun.openmpi -n 1 --bind-to core $open
threads-share-cpu|pthreads on one core|mpirun.openmpi -n 1 --bind-to core $open 3 pthreads
ranks-share-cpu|two programs on one core|OMP_NUM_THREADS=1 mpirun.openmpi -n 1 taskset -c 0 $open : -n 1 taskset -c 0 $open
threads-share-cpu|GOMP_CPU_AFFINITY=0|OMP_NUM_THREADS=2 GOMP_CPU_AFFINITY=0 mpirun.openmpi -n 1 --bind-to none $open
EOF
      ;;
    hydra)
      cat <<EOF
ranks-share-cpu|two ranks on one core|OMP_NUM_THREADS=1 mpirun.mpich -n 2 -bind-to user:0,0 $mpich
threads-share-cpu|OpenMP team on one core|OMP_NUM_THREADS=2 mpirun.mpich -n 1 -bind-to core $mpich
EOF
      ;;
    srun)
      cat <<EOF
ranks-share-cpu|two ranks on one core|OMP_NUM_THREADS=1 srun --mpi=pmix -n2 --cpu-bind=map_cpu:0,0 $open
threads-share-cpu|OpenMP team on one core|OMP_NUM_THREADS=2 srun --mpi=pmix -n1 --cpu-bind=cores $open
EOF
      ;;
    *) fail "no mistakes are known for $1" ;;
  esac
}

# too_large: the same for jobs with more ranks or threads than two cores hold. Their fixes add no CPU.
too_large() {
  local open=$SAMPLES/openmpi/crunch
  cat <<EOF
ranks-share-cpu|six ranks on two cores|OMP_NUM_THREADS=1 mpirun.openmpi -n 6 --oversubscribe --mca mpi_yield_when_idle 0 $open
threads-share-cpu|two teams of two on two cores|OMP_NUM_THREADS=2 OMP_WAIT_POLICY=active mpirun.openmpi -n 2 --bind-to none $open
EOF
}

# record LAUNCHER RUN COMMAND: runs a shell command with the collector, and leaves its report in $JSON.
record() {
  local within=()
  [[ $1 != srun ]] || within=("$MINISLURM" 1 salloc --quiet -N1 -n2 --mem=2G)
  timeout -k 5 120 "${within[@]}" env "LD_PRELOAD=$COLLECTOR" "RANKSCOPE_OUTPUT=$PWD/$2" bash -c "$3" </dev/null >&2
  report_json "$2"
}

# suggested FINDING: the launch line for it in $JSON.
suggested() {
  jq -er --arg id "$1" '.findings[] | select(.id == $id) | .launch_line' "$JSON" ||
    fail "no launch line for $1 in: $(jq -c .findings "$JSON")"
}

# expect_finding ID FILTER: $JSON has the finding, and the jq filter holds for it.
expect_finding() {
  jq .findings "$JSON" >"$OUT"
  expect_json "$OUT" "any(.[]; .id == \"$1\" and ($2))"
}

# expect_no_findings "ID ID..."
expect_no_findings() {
  local id
  for id in $1; do
    grep -qFx "### \`$id\`" "$SOURCE/docs/findings.md" || fail "there is no finding named $id"
  done
  jq .findings "$JSON" >"$OUT"
  expect_json "$OUT" "map(.id) | . - (\"$1\" / \" \") == ."
}

# expect_fixes LAUNCHER: each mistake draws its finding, and the suggested line draws none about sharing.
expect_fixes() {
  local id name command line rows
  rows=$(mistakes "$1")
  while IFS='|' read -r id name command; do
    step "$1: $name"
    record "$1" bad.db "$command"
    expect_finding "$id" '.severity != "note"'
    line=$(suggested "$id")
    record "$1" fixed.db "$line"
    expect_no_findings 'ranks-share-cpu threads-share-cpu too-short'
  done <<<"$rows"
}
