#!/usr/bin/env bash
# shellcheck source=tests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"

make_run() {
  "$BUILD/tests/make_run" --ranks 8 --nodes 2 "$@"
}

# The run written as a scenario must plan as the run itself did. Arguments go to `resources`.
expect_round_trip() {
  local figures='del(.name, .hosts, .slots, .requirements, .summary) | .procs_per_host |= [.[]]'
  rankscope resources "$@" --emit-scenario -o job.yaml
  expect_equal "$(rankscope plan job.yaml --format json | jq -c "$figures")" \
    "$(rankscope resources "$@" --format json | jq -c ".resources.model | $figures")"
}

step "a Slurm job: the grant, its source and the next request"
make_run --slurm run.db
expect_status 0 rankscope resources run.db
expect_text "$OUT" '^  node2 +64 GiB +48 GiB +slurm'
expect_text "$OUT" '^  total +128 GiB +96 GiB +slurm'
expect_text "$OUT" 'counted once, as a shared file system'
expect_text "$OUT" '^#SBATCH --ntasks-per-node=4$'
expect_equal "$(sed -n '4,6p' "$OUT" | cut -c 1-9 | xargs)" 'CPUs Memory Ask for'
read -r _ busy _ _ useful _ < <(sed -n 4p "$OUT")
expect_status 0 rankscope resources run.db --format json
expect_json "$OUT" ".resources.total | (.busy_cores | near($busy; 0.006)) and (.useful_cores | near($useful; 0.006))"
expect_json "$OUT" '[.nodes[].granted_memory_bytes] == [51539607552, 51539607552]'
expect_json "$OUT" '.resources | .model.procs == 8 and .model.requirements == "measured" and .ranks_over_grant == []'
expect_json "$OUT" '.resources | .request.memory_per_node_bytes > ([.nodes[].used_memory_bytes] | max)'
expect_status 0 rankscope resources run.db --format csv
expect_equal "$(awk -F, '{ print NF }' "$OUT" | uniq -c | xargs)" '3 23'
expect_equal "$(cut -d, -f1,11,12 "$OUT" | xargs)" 'host,granted_memory_bytes,memory_source node1,51539607552,slurm node2,51539607552,slurm'
expect_round_trip run.db

step "requirements replace the measured peaks"
make_run --slurm --cyclic run.db
printf '%s\n' 'task:' '  master: {memory: 1MB}' '  slave: {memory: 20 GiB}' >needs.yaml
expect_status 0 rankscope resources run.db --requirements needs.yaml --format json
expect_json "$OUT" '.resources.model | .procs == 5 and .procs_per_host == {node1: 3, node2: 2} and .ranks_involved == [0, 1, 2, 3, 4]
  and .master_memory_bytes == 1048576 and .worker_memory_bytes == 21474836480'
expect_status 0 rankscope resources run.db --requirements needs.yaml
expect_text "$OUT" 'Over grant +1 rank used more memory than the model grants: 0$'
expect_round_trip run.db --requirements needs.yaml
echo 'model: {preset: classic, logical_ratio: 0.7}' | cat - "$SOURCE/samples/scenarios/requirements.yaml" >classic.yaml
expect_round_trip run.db --requirements classic.yaml

step "without a scheduler there are no #SBATCH lines"
make_run run.db
expect_status 0 rankscope resources run.db
expect_text "$OUT" 'No scheduler or cgroup limited this run'
expect_no_text "$OUT" SBATCH

step "host names stay text"
make_run --hostile run.db
expect_status 0 rankscope resources run.db
expect_no_text "$OUT" $'\e'
expect_round_trip run.db

step "nothing is advised from missing figures"
make_run --slurm --hung hung.db
make_run --slurm --missing 5 missing.db
printf 'Hello world from processor %s, rank %d out of 2 processors\n' a 0 b 1 | rankscope import - -o imported.db
for run in hung.db missing.db; do
  expect_status 0 rankscope resources $run
  expect_text "$OUT" 'Request +none is advised'
  expect_no_text "$OUT" 'SBATCH|Would fit|nan'
done
expect_status 0 rankscope resources imported.db
expect_text "$OUT" 'Unknown: an import does not say'
expect_status 0 rankscope resources imported.db --format json
expect_json "$OUT" '.resources | .model == null and .unused_core_hours == null and .total.used_memory_bytes == null'
expect_status 2 rankscope resources missing.db --emit-scenario -o job.yaml
expect_text "$ERR" 'missing.db: cannot be written as a scenario: some ranks left no record'
[[ ! -e job.yaml ]] || fail "a refused scenario left a file"

step "bad usage"
make_run run.db
expect_status 2 rankscope resources run.db --requirements "$SOURCE/samples/scenarios/too-small.yaml"
expect_text "$ERR" 'too-small.yaml: line 4: hosts: a requirements file has no hosts'
expect_status 2 rankscope resources run.db --emit-scenario --format csv
