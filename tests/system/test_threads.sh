#!/usr/bin/env bash
# Threads, OpenMP and counters.
# shellcheck source=tests/support/launch.sh
source "$(dirname "$0")/../support/launch.sh"
# shellcheck source=tests/support/mpi_checks.sh
source "$SOURCE/tests/support/mpi_checks.sh"
need_command mpirun.openmpi mpirun.mpich clang
need_cores 2
unbound=(--bind-to none)
threads=$(program openmpi threads)

step "brief threads appear with their times"
expect_status 0 launch openmpi 1 "${unbound[@]}" "$threads" brief
expect_equal "$(sql "SELECT count(*) FROM v_threads WHERE name = 'brief' AND role = 'other' AND elapsed_s BETWEEN 0.03 AND 0.1
  AND cpu_s > 0.003 AND start_after_s > 0.1 AND end_before_s > 0.5 AND seen_cpus NOT NULL")" 3
expect_equal "$(sql "SELECT count(*) FROM v_threads WHERE name = 'c11' AND elapsed_s > 0.5")" 1
expect_equal "$(sql "SELECT count(*) > 0 FROM v_threads WHERE role = 'mpi'")" 1
expect_equal "$(sql "SELECT count(*) FROM v_threads WHERE name = 'rankscope'")" 0
expect_equal "$(sql "SELECT tid = pid, start_after_s, affinity GLOB '*[,-]*' FROM v_threads WHERE role = 'main'")" "1|0.0|0"

step "100,000 threads are folded"
expect_status 0 launch openmpi 1 "$threads" many
expect_equal "$(sql "SELECT sum(folded), count(*) < 1100 FROM v_threads WHERE role = 'other'")" "100000|1"
expect_equal "$(sql "SELECT peak_rss_bytes < 40e6 FROM v_ranks")" 1
expect_status 0 rankscope topology
expect_text "$OUT" "folded"

for mpi in openmpi mpich; do
  step "$mpi: MPI_THREAD_MULTIPLE"
  expect_status 0 launch $mpi 2 "$(program $mpi threads)" multiple
  report_json
  expect_json "$JSON" 'all(.ranks[]; .calls.MPI_Send.count == 80000 and .calls.MPI_Recv.time_s > 0.9 and .mpi_s < 0.3 and .useful_s > 0.8)'
  expect_equal "$(sql "SELECT count(*) FROM v_threads WHERE name = 'listener' AND mpi_s > 0.9")" 2
done

OMPI_CC=clang mpicc.openmpi -O2 -fopenmp -I"$SOURCE" "$SOURCE/samples/hybrid.c" -o "$SCRATCH/llvm"
export OMP_NUM_THREADS=2 OMP_WAIT_POLICY=active
for hybrid in "$SAMPLES/openmpi/hybrid" "$SCRATCH/llvm"; do
  for shape in regions barriers tasks; do
    step "OpenMP, $(basename "$hybrid"): $shape"
    expect_status 0 launch openmpi 1 "${unbound[@]}" "$hybrid" 1.5 $shape
    report_json
    check_balance openmp_load_balance 0.04
    expect_json "$JSON" '[.ranks[].threads[] | select(.role == "openmp")] | length == 1'
    expect_equal "$(sql "SELECT omp_regions, omp_irregular FROM processes")" "$([[ $shape == barriers ]] && echo 1 || echo 20)|0"
    expect_equal "$(sql "SELECT sum(omp_work_s) > 1.7 FROM v_threads")" 1
  done
done

step "two private copies of libgomp"
cc "$SOURCE/tests/programs/loader.c" -o loader
for copy in a b; do
  # The same length, so the name can be changed in place.
  sed "s/libgomp\.so\.1/libgomp-$copy.so/" "$(cc -print-file-name=libgomp.so.1)" >libgomp-$copy.so
  cc -O2 -fopenmp -fPIC -c "$SOURCE/tests/programs/plugin.c" -o plugin.o
  cc -shared plugin.o "./libgomp-$copy.so" "-Wl,-rpath,$PWD" -o $copy.so
done
expect_status 0 launch mpich 1 ./loader "$(program mpich plugin -DSTART -shared -fPIC)" ./a.so ./b.so \
  "$(program mpich plugin -DFINISH -shared -fPIC)"
expect_equal "$(cat "$OUT")" $'sum 500500, tasks 255\nsum 500500, tasks 255'
expect_equal "$(sql "SELECT count(omp_work_s) FROM v_threads WHERE role = 'openmp'")" 2

step "PAPI"
[[ -f $BUILD/lib/rankscope/counters.so ]] || skip "the rest passed, but this build has no PAPI"
papi_command_line perf::TASK-CLOCK | grep -q 'Successfully added' || skip "the rest passed, but PAPI cannot count here"
RANKSCOPE_EVENTS="perf::TASK-CLOCK, NO_SUCH_EVENT,perf::PAGE-FAULTS" expect_status 0 launch openmpi 1 "${unbound[@]}" "$threads" brief
report_json
expect_json "$JSON" '[.ranks[].threads[] | select(.name == "brief") | .counters["perf::TASK-CLOCK"] / 1e9 / .cpu_s]
  | length == 3 and all(. > 0.8 and . < 3)'
expect_json "$JSON" '.ranks[0].threads[0].counters | .["perf::PAGE-FAULTS"] > 0 and (has("NO_SUCH_EVENT") | not)'
expect_status 0 rankscope report --all
expect_text "$OUT" "NO_SUCH_EVENT"
expect_equal "$(sql "SELECT refusal LIKE 'PAPI: %' FROM events WHERE name = 'NO_SUCH_EVENT'")" 1

step "PAPI starts safely beside the libraries that MPI_Init loads"
for _ in $(seq 40); do
  RANKSCOPE_EVENTS=perf::TASK-CLOCK LD_PRELOAD=$COLLECTOR expect_status 0 "$SAMPLES/mpich/ring"
done
