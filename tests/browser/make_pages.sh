# shellcheck shell=bash
# Sourced: writes the runs, plans and comparisons that the browser tests open, as NAME.html and NAME.json.

# both STATUS NAME ARGUMENT...
both() {
  local format
  for format in html json; do
    expect_status "$1" rankscope "${@:3}" --format $format -o "$2.$format"
  done
}

# scenario MASTER_MEMORY
scenario() {
  cat <<EOF
name: "</script><b>what if"
hosts:
  - {name: "node[1-3]", slots: 8, memory: 16GB}
task:
  master: {memory: $1}
  worker: {memory: 4GB}
model: neutral
EOF
}

# lengthen RUN: hosts of 51 characters that differ at their ends, C++ names, and a long launch line.
lengthen() {
  sqlite3 "$1" "
    UPDATE nodes SET host = 'compute-highmem-rack07.cluster.example.org-' || printf('%8s', host);
    UPDATE nodes SET host = replace(host, ' ', '0');
    UPDATE code_places SET function = 'Solver::Multigrid::Level<double, Kokkos::LayoutRight>::' || function;
    UPDATE launch SET launcher_command = launcher_command || ' --output-directory=/scratch/project_465000123/results/run-0001 --max-steps 250000'"
}

hybrid=(--ranks 32 --nodes 4 --threads 2 --hardware "pack:2 numa:2 core:4 pu:2" --cyclic --badly-bound --slow 11 --counters --slurm)
make_run "${hybrid[@]}" run.db
make_run "${hybrid[@]}" --samples --sites --seconds 123456 long.db
lengthen long.db
make_run --samples --ranks 8 --slow 3 sampled.db
make_run --ranks 8 --nodes 2 --hung --missing 5 --slurm hung.db
make_run --ranks 4 --nodes 2 --hostile --samples --sites --badly-bound hostile.db
make_run --ranks 8 --nodes 2 --gpus 4 --gpu-use far --slurm --hardware "pack:2 numa:1 core:2 pu:1" gpus.db
make_run --ranks 1 single.db
make_run --ranks 8 --running running.db
make_run --ranks 4 --nodes 2 --slow 1 ticks.db
# shellcheck disable=SC2016
sqlite3 ticks.db 'UPDATE nodes SET host = "`" || host || "`"'

printf '%s\n' \
  $'ID\tObserved Processes\tObserved Threads\tTime(s)\tElapsed Time (s)\tStart (after process) (s)\tEnd (before process) (s)' \
  $'►Node alpha+\t2\t2\t15.56' \
  $'►Process 101+\t\t1\t15.52' $'○Thread 101\t\t\t15.52\t18.74\t0.00\t0.00' \
  $'►Process 11721+\t\t1\t15.56' $'○Thread 11721\t\t\t15.56\t17.67\t0.00\t0.00' >table.txt
rankscope import table.txt -o table.db
printf 'Hello world from processor %s, rank %d out of 4 processors\n' a 0 b 1 a 2 b 3 >log.txt
rankscope import log.txt -o log.db
pages run long gpus sampled hung running hostile single ticks table log

scenario 6GB >granted.yaml
scenario 20GB >refused.yaml
both 0 granted plan granted.yaml
both 1 refused plan refused.yaml
both 0 sequential plan "$SOURCE/tests/data/classic/16-sequential.yaml"
both 0 many-hosts plan "$SOURCE/tests/data/classic/29-100-hosts-global.yaml"

make_run --ranks 8 --badly-bound --seconds 120 before.db
make_run --ranks 8 --seconds 60 after.db
both 0 fixed compare before.db after.db
both 0 worse compare after.db run.db
both 0 compared-ticks compare after.db ticks.db
both 0 imported compare table.db run.db
make_run --ranks 64 --nodes 4 flat.db
both 0 unlike compare flat.db run.db hung.db

directory=scratch/project_465000123/experiments/2025-03-01-strong-scaling-of-the-ocean-model
mkdir -p $directory/{before,after}
cp long.db $directory/before/run.db
make_run --ranks 32 --nodes 4 --threads 2 --samples $directory/after/run.db
lengthen $directory/after/run.db
both 0 long-paths compare $directory/{before,after}/run.db

# Out of order, so that the first run is not the study's base.
sizes=(16:40 8:60 32:25 64:20 128:16 256:15 512:18 1024:24)
for size in "${sizes[@]}"; do
  make_run --ranks "${size%:*}" --seconds "${size#*:}" "n${size%:*}.db"
  study+=("n${size%:*}.db")
done
both 0 study compare "${study[@]}"

# summary NAME ARGUMENT...
summary() {
  rankscope summary "${@:2}" --no-cache -o "$1.html"
  rankscope summary "${@:2}" --no-cache --notes -o "$1.json"
}

make_spool spool 36
echo >spool/text.db
make_spool ugly 6 2 hostile
cp gpus.db long.db ugly
mkdir empty
summary users spool
summary ana spool --user ana
summary ugly-users ugly
summary jobs spool --by job
summary empty empty
