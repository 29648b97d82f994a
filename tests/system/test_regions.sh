#!/usr/bin/env bash
# Regions from rankscope.h, its Fortran module and MPI_Pcontrol, against the times that the programs measured.
# shellcheck source=tests/support/launch.sh
source "$(dirname "$0")/../support/launch.sh"
# shellcheck source=tests/support/region_checks.sh
source "$SOURCE/tests/support/region_checks.sh"
need_command mpirun.openmpi mpirun.mpich mpif90.mpich c++
need_cores 2
include=-I$SOURCE/include
regions=$(program mpich regions)

step "nested, recursive, overlapping, threaded and unbalanced regions, beside another MPI_Pcontrol tool"
cc -shared -fPIC "$SOURCE/tests/programs/region_tool.c" -o "$SCRATCH/tool.so"
PRELOAD=$COLLECTOR:$SCRATCH/tool.so expect_status 0 launch openmpi 2 "$(program openmpi regions -no-pie -fno-pie)" nested
expect_text "$ERR" '^tool saw a 2 3 4 5 6 7 8.5$'
expect_regions
expect_names "abandoned alone early edge exchange first late named never-begun recursive second solve step threaded whole"
# shellcheck disable=SC2016
expect_json "$JSON" '(.regions | map({(.name): .}) | add) as $r
  | $r.step.self_s | near($r.step.mean_s - $r.solve.mean_s - $r.exchange.mean_s; 0.0001)'
region step '.count == 6 and .source == "rankscope" and .unended == 0'
region named '.count == 2 and .source == "pcontrol" and .self_s == null'
region recursive '.count == 2002'
region alone '.rank_count == 1 and (.load_balance | near(0.5; 1e-6)) and .busiest_rank == 1 and .min_s == 0'
region threaded '.threads == 4 and .thread_s > 0.39'
region abandoned '.unended == 2'
region never-begun '.unbegun == 2 and .count == 0'
region early '.mean_s == null'
expect_status 0 rankscope report --all
expect_text "$OUT" 'Still open at the end.*: whole, abandoned\.'
expect_no_text <(strings ./*.db) secret

step "MPI_Pcontrol's levels"
expect_status 0 launch mpich 2 "$regions" levels
expect_regions
expect_names "MPI_Pcontrol(1) MPI_Pcontrol(5) early late whole"

step "threads that come and go, and regions that are never ended"
expect_status 0 launch mpich 1 "$regions" churn
expect_regions
region brief '.count == 1500 and .threads == 1'
region leak-1 '.unended == 500 and .self_s == null'
expect_json "$JSON" '.region_notes == []'

step "regions in a loop that only polls"
expect_status 0 launch mpich 2 "$regions" poll
report_json
expect_json "$JSON" '.ranks[0] | .useful_s < 0.6 * (.useful_s + .mpi_s)'

step "a crash"
launch mpich 1 "$regions" crash >"$SCRATCH/crash" 2>&1 && fail "it did not crash"
grep '^0 ' "$SCRATCH/crash" >"$OUT"
for _ in $(seq 100); do
  [[ -f $(echo ./*.db) ]] && break
  sleep 0.1
done
report_json
region fatal ".unended == 1 and .mean_s >= $(awk '$2 == "fatal" { print $3 }' "$OUT") - 0.01"

step "20,000 names, and hostile ones"
expect_status 0 launch mpich 1 "$regions" many
report_json
expect_json "$JSON" '.regions | length == 64 and (map(.count // 0) | add) == 20009 and last.source == null'
expect_json "$JSON" "[.regions[] | select(.name | test(\"^item|^other\")).mean_s] | add
  | . > 0.4 and . <= $(awk '$2 == "items" { print $3 }' "$OUT")"
expect_json "$JSON" '[.regions[].name | select(test("^x{200,240}[.]{3}[0-9a-f]{8}$"))] | unique | length == 2'
region '(unnamed)' '.count == 2'
region '%n%s' '.count == 1'
expect_status 0 rankscope report --all
expect_no_text "$OUT" $'\033'
expect_status 0 rankscope report --format html -o page.html
expect_no_text page.html '<script>alert'

step "turned off, and without rankscope"
RANKSCOPE_REGIONS=0 expect_status 0 launch mpich 1 "$regions" levels
report_json
expect_json "$JSON" '.regions == []'
expect_status 0 rankscope report --all
expect_no_text "$OUT" '^ *Regions'
expect_status 0 bare mpich 1 "$regions"

step "the header in strict C and C++, and in a library that is loaded later"
cat >marks.c <<'END'
#include <rankscope.h>
static void __attribute__((constructor)) mark(void) { rankscope_region_begin("loaded"); rankscope_region_end("loaded"); }
END
strict=(-Wall -Wextra -pedantic -Wcast-qual -Wcast-align -Werror "$include" -fPIC -shared "-Wl,--no-undefined")
cc -std=c89 "${strict[@]}" marks.c -o c.so
c++ -std=c++98 -Wold-style-cast -x c++ "${strict[@]}" marks.c -o cxx.so
cat >late.c <<'END'
#include <dlfcn.h>
#include <mpi.h>
int main(void) { return MPI_Init(0, 0) || !dlopen("./c.so", RTLD_NOW) || !dlopen("./cxx.so", RTLD_NOW) || MPI_Finalize(); }
END
mpicc.mpich late.c -o late -ldl
expect_status 0 launch mpich 1 ./late
report_json
region loaded '.count == 2'

step "Fortran"
mpif90.mpich "$SOURCE/include/rankscope.f90" "$SOURCE/tests/programs/regions.f90" -o fortran
expect_status 0 bare mpich 1 ./fortran
expect_status 0 launch mpich 2 ./fortran
expect_regions
expect_names "named solve"
