#!/usr/bin/env bash
# Reports of runs that lack data, hold hostile text or are too large to show in full.
# shellcheck source=tests/browser/lib.sh
source "$(dirname "$0")/lib.sh"

make_run --ranks 8 --nodes 2 --hung --missing 5 --slurm hung.db
make_run --ranks 4 --nodes 2 --hostile --samples --sites --badly-bound hostile.db
make_run --ranks 1 single.db
make_run --ranks 8 --running running.db
make_run --ranks 20000 --slow 12345 large.db

printf '%s\n' \
  $'ID\tObserved Processes\tObserved Threads\tTime(s)\tElapsed Time (s)\tStart (after process) (s)\tEnd (before process) (s)' \
  $'►Node alpha+\t2\t2\t15.56' \
  $'►Process 101+\t\t1\t15.52' $'○Thread 101\t\t\t15.52\t18.74\t0.00\t0.00' \
  $'►Process 102+\t\t1\t15.56' $'○Thread 102\t\t\t15.56\t17.67\t0.00\t0.00' >table.txt
rankscope import table.txt -o table.db
printf 'Hello world from processor %s, rank %d out of 4 processors\n' a 0 b 1 a 2 b 3 >log.txt
rankscope import log.txt -o log.db

pages hung running hostile single large table log
browse unusual
