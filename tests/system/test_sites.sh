#!/usr/bin/env bash
# Call sites: waiting against the programs' own clocks, names, and stacks that are hard to walk.
# shellcheck source=tests/support/launch.sh
source "$(dirname "$0")/../support/launch.sh"
need_command mpirun.openmpi mpirun.mpich mpif90.openmpi mpif90.mpich
need_cores 2

# Joins each line that `waiting` printed with its site, the costliest of that function, in cases.json.
# The margin is 5% of a case, and any time for which a rank had no CPU.
join_cases() {
  report_json
  jq -s --slurpfile report "$JSON" '$report[0] as $r
    | ([$r.ranks[].threads[0].cpu_wait_s // 0] | max) as $preempted
    | map(. as $case | . + {margin: (0.05 * .elapsed_s + $preempted), site: first($r.sites[] | select(.function == $case.name))}
        | {key: .name, value: .}) | from_entries' "$OUT" >cases.json
}

for mpi in openmpi mpich; do
  step "$mpi: each kind of waiting is measured, and blamed on the late rank"
  waiting=$(program $mpi waiting -g)
  expect_status 0 launch $mpi 2 "$waiting" 0.25 all
  join_cases
  # A rank that is preempted within a call keeps the other waiting, which the program takes for transfer.
  # shellcheck disable=SC2016
  expect_json cases.json 'length == 9 and all(.[]; . as $case
    | (.site.mean_s | near($case.mean_s; $case.margin)) and .site.wait_s > .wait_s - .margin
      and .site.callers == ["main"] and (.site.file | endswith("waiting.c")))'
  expect_json cases.json 'all(del(.moving, .transfer)[]; .site.late_ranks == "1" or .margin > .wait_s / 2)'
  expect_json cases.json '.moving | (.site.late_ranks == null and .site.late_in_turn) or .margin > .wait_s / 3'
  # shellcheck disable=SC2016
  expect_json cases.json 'all(.transfer, .late_large; (.mean_s - .wait_s) as $transfer
    | .site.mean_s - .site.wait_s > $transfer / 2 - .margin)'
  expect_json "$JSON" '.balance | .serialization_efficiency * .transfer_efficiency - .communication_efficiency | near(0; 1e-4)'

  for binding in F90 F08; do
    step "$mpi: a Fortran program's site is its own line, past the $binding binding and its wrapper"
    "mpif90.$mpi" -O1 -g -D$binding "$SOURCE/tests/programs/waiting.F90" -J "$SCRATCH" -o "$SCRATCH/fortran"
    expect_status 0 launch $mpi 2 "$SCRATCH/fortran"
    report_json
    expect_json "$JSON" '.sites[0] | .call == "MPI_Allreduce" and (.function | endswith("global_sum")) and .line == 15
      and (.origin | endswith("advance")) and .late_ranks == "1" and (.wait_s | near('"$(<"$OUT")"'; 0.03))'
  done
done

step "imbalance that moves is serialization, and not transfer"
expect_status 0 launch mpich 2 "$waiting" 1.1 moving
report_json
# shellcheck disable=SC2016
expect_json "$JSON" '('"$(<"$OUT")"' | 1 - (.mean_s - .wait_s) / .elapsed_s) as $transfer | .balance
  | .serialization_efficiency < 0.8 and .transfer_efficiency > $transfer - 0.05'
expect_status 0 rankscope report
expect_text "$OUT" '% of MPI time is waiting.*, longest in MPI_Barrier from moving'

step "odd stacks do no harm, and their calls are counted as far as they can be followed"
paths=$(program mpich paths -g)
expect_status 0 launch mpich 1 "$paths"
expect_text "$OUT" '^done$'
report_json
# calls FILTER: the calls at the sites that it selects.
calls() {
  jq "[.sites[] | select($1) | .count] | add" "$JSON"
}
expect_equal "$(calls '.path == "on_fiber"')" 3
expect_equal "$(calls '.path == "on_signal"')" 2
expect_equal "$(calls '.function == "below_odd_code" and (.callers | index("main") | not)')" 3
expect_equal "$(calls '.path == "main > realigned > leaf"')" 6
expect_equal "$(calls '.path == "run_thread > on_small_stack > leaf"')" 4
expect_equal "$(calls '.path == "main > slowly > alternates > one_way > leaf"')" 100
expect_equal "$(calls '.callers | index("rapidly")')" 900000
expect_json "$JSON" "$(calls '.path == "main > rapidly > alternates > one_way > leaf"') | near(300000; 60000)"

step "past the bound, calls are shown as other, and a path that costs time still gets its place"
expect_status 0 launch mpich 1 "$paths" flood
report_json
expect_json "$JSON" '.other_sites_s > 0 and (.sites | length <= 160)'
expect_json "$JSON" "$(calls '.path == "main > after_the_flood > leaf"') >= 15"
expect_equal "$(sql 'SELECT sum(count) FROM path_times')" "$(sql 'SELECT sum(count) FROM calls')"
expect_status 0 rankscope report --expand sites
expect_text "$OUT" '^  other '
