#!/usr/bin/env bash
# Imports print back with the figures that went in, and with nothing that did not.
# shellcheck source=tests/support/lib.sh
source "$(dirname "$0")/../support/lib.sh"

# The shape and extremes of a published GROMACS run: 192 processes of one thread on one node.
table() {
  printf 'Software Topology\n\nNumber processes: 192 Number nodes: 1 Number processes per node: 192 '
  printf 'Run Command: <executable> mdrunMPI Command: mpirun -n <number_processes>Run Directory: .OMP_NUM_THREADS: 1\n'
  printf 'ID\tObserved Processes\tObserved Threads\tTime(s)\tElapsed Time (s)\tStart (after process) (s)\tEnd (before process) (s)\n'
  printf '►Node big.example.org+\t192\t192\t15.56\n'
  for i in $(seq 0 191); do
    local time=15.$((39 + i % 18)) elapsed=17.67
    ((i == 150)) && elapsed=18.74
    printf '►Process %d+\t\t1\t%s\n○Thread %d\t\t\t%s\t%s\t0.00\t0.00\n' $((1000 + i)) $time $((1000 + i)) $time $elapsed
  done
}

step "a topology table"
table >table.txt
expect_status 0 rankscope import table.txt -o table.db
expect_text "$ERR" "imported 192 processes on 1 host"
rankscope report table.db --format json >table.json
expect_json table.json '.run | .state == "finished" and .ranks == 192 and .nodes == 1 and .elapsed_s == 18.74'
expect_json table.json '[.ranks[].threads[]] | length == 192 and (map(.cpu_s) | max) == 15.56 and (map(.elapsed_s) | max) == 18.74'
expect_json table.json 'all(.ranks[]; .rank == null and .mpi_s == null and .useful_s == null) and .balance.load_balance == null'
expect_status 0 rankscope topology table.db
expect_text "$OUT" "big.example.org .* 192 +192 +15.56"
expect_text "$OUT" "1150 .* 15.45 +18.74 +0.00 +0.00"

step "the same with spaces and CRLF, from a pipe"
table | expand | sed 's/$/\r/' | rankscope import - -o spaces.db
table | rankscope import - -o tabs.db
expect_equal "$(rankscope topology spaces.db --format csv)" "$(rankscope topology tabs.db --format csv)"

step "secrets in the header are not stored"
table | sed 's/mpirun -n/mpirun -x TOKEN=hush -x A=1 -n/; s/mdrun/mdrun --password hush/' | rankscope import - -o secret.db
expect_text secret.db 'mpirun -x TOKEN=\*\*\* -x A=1 -n <number_processes>'
expect_no_text secret.db hush

step "half a table is refused"
table | sed -n 1,205p >half.txt
expect_status 2 rankscope import half.txt -o half.db
expect_text "$ERR" "half.txt: line 5: the Node row counts 192 processes, but the file lists 100"
expect_equal "$(ls)" half.txt

step "a job's output: 30 ranks in blocks of 10"
{
  echo "Starting up job 17"
  for i in $(seq 0 29); do
    rank=$((i * 7 % 30))
    echo "Hello world! I am process number: $rank on host c1-70$((1 + rank / 10)).example.org"
  done
} >job.log
expect_status 0 rankscope import job.log -o log.db
rankscope report log.db --format json >log.json
expect_json log.json '.run | .state == "finished" and .ranks == 30 and .nodes == 3 and .elapsed_s == null'
expect_json log.json '.placement.pattern == "block" and all(.ranks[]; .host == "c1-70\(1 + (.rank / 10 | floor)).example.org" and .pid == null)'

grep -v ': 12 ' job.log >gap.log
expect_status 0 rankscope import gap.log -o log.db
expect_text "$ERR" "only 29 of 30 ranks"
expect_text "$ERR" "moved the earlier log.db to log.1.db"
rankscope report log.db --format json >gap.json
expect_json gap.json '.run.state == "incomplete" and any(.findings[]; .id == "missing-ranks")'

step "Open MPI's logical cores are shown, but are no CPU mask"
printf '%s\n' '[alpha:04101] MCW rank 0 bound to socket 0[core 0[hwt 0-1]]: [BB/..][../..]' \
  '[beta] Rank 1 bound to package[1][core:L2-3]' >job.log
expect_status 0 rankscope import job.log -o job.db
expect_status 0 rankscope placement job.db
expect_text "$OUT" '1 +beta +socket 1, cores 2-3'
rankscope report job.db --format json >job.json
expect_json job.json 'all(.ranks[]; .pid == null and .affinity == null) and .placement.reported_bindings[0].bound_to == "socket 0, core 0"'

step "GPU columns reach the report"
printf 'MPI 00%d - OMP 000 - HWT 001 - Node n1 - RT_GPU_ID 0 - GPU_ID %d - Bus_ID %s\n' 0 4 d1 1 5 d6 2 4 d1 >job.log
expect_status 0 rankscope import job.log -o job.db
expect_status 0 rankscope report job.db
expect_text "$OUT" '^ +1 +n1 +1 +5$'
rankscope report job.db --format json >job.json
expect_json job.json '.devices | [.gpus[] | [.gpu, .address, .seen_by, .utilization]] == [[4, "d1", "0,2", null], [5, "d6", "1", null]]'

step "Windows' UTF-16"
echo 'Hello from rank 0 on a' >job.log
iconv -t UTF-16 job.log >wide.log
expect_status 0 rankscope import wide.log -o wide.db
expect_equal "$(rankscope report wide.db --format json | jq -r '.ranks[].host')" a

step "bad usage and input"
echo 'Hello from rank 0 on a' >job.log
expect_status 2 rankscope import job.log
expect_text "$ERR" "needs -o RUN"
expect_status 2 rankscope import job.log -o ./job.log
expect_status 2 rankscope import missing.log -o r.db
expect_text "$ERR" "missing.log: No such file"
expect_status 2 rankscope import . -o r.db
expect_text "$ERR" "Is a directory"
expect_status 2 rankscope import /bin/true -o r.db
expect_text "$ERR" "true: is binary"
truncate -s 2G huge.log
expect_status 2 rankscope import huge.log -o r.db
expect_text "$ERR" "larger than 1 GiB"
