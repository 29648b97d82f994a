#!/usr/bin/env bash
# `rankscope placement --emit-map` on generated runs. tests/system/test_rank_map.sh launches with the maps.
# shellcheck source=tests/support/lib.sh
source "$(dirname "$0")/../support/lib.sh"
make_run=$BUILD/tests/make_run
unset SLURM_JOB_NODELIST PBS_NODEFILE LSB_DJOB_HOSTFILE

# ranks_by_host FILE: "HOST:COUNT ...", from a line for each rank.
ranks_by_host() {
  sort "$1" | uniq -c | awk '{ print $2 ":" $1 }' | xargs
}

step "the four formats hold one map"
"$make_run" --ranks 216 --nodes 4 --cyclic --slurm run.db
expect_status 0 rankscope placement run.db --format json
expect_json "$OUT" '.placement.off_node_bytes | .optimized <= .block and .optimized < .observed'
for format in openmpi hydra cray srun; do
  expect_status 0 rankscope placement run.db --emit-map $format -o $format.map
  expect_equal "$(wc -l <"$OUT")" 1
done
expect_text "$OUT" '^rankscope placement run.db --emit-map srun -o srun.map >/dev/null && env SLURM_HOSTFILE=srun.map .*srun .*--distribution=arbitrary'
expect_text "$ERR" '4 nodes with 54 ranks each'
expect_equal "$(ranks_by_host srun.map)" 'node1:54 node2:54 node3:54 node4:54'
sed 's/:1$//' hydra.map | cmp - srun.map
awk -F'[n ]' '{ print "node" $4 + 1 }' openmpi.map | cmp - srun.map
awk -F, '{ for (i = 1; i <= NF; i++) print $i, "node" NR }' cray.map | sort -n | cut -d' ' -f2 | cmp - srun.map

step "the hosts are those of the allocation, or those that are given"
"$make_run" --ranks 8 --nodes 2 --cyclic --slurm run.db
emit=(rankscope placement run.db --emit-map srun -o map)
SLURM_JOB_NODELIST='nid[009-011]' expect_status 0 "${emit[@]}"
expect_equal "$(ranks_by_host map)" 'nid009:4 nid010:4'
printf '%s\r\n' b b a a >nodes
PBS_NODEFILE=nodes expect_status 0 "${emit[@]}"
expect_equal "$(head -n 1 map) $(ranks_by_host map)" 'b a:4 b:4'
SLURM_JOB_NODELIST='nid[009-011]' expect_status 0 "${emit[@]}" --hosts x,y
expect_equal "$(ranks_by_host map)" 'x:4 y:4'
expect_no_text "$OUT" 'rankscope placement'
SLURM_JOB_NODELIST=nid009 expect_status 2 "${emit[@]}"
expect_text "$ERR" 'the map is for 2 hosts, but this allocation has 1'
expect_equal "$(ranks_by_host map)" 'x:4 y:4'

step "what has no map"
"$make_run" --ranks 8 --nodes 2 --missing 5 missing.db
expect_status 2 rankscope placement missing.db --emit-map cray -o map
expect_text "$ERR" 'missing.db: there is no rank map, as ranks are missing'
echo 'Hello from rank 0 on a' | rankscope import - -o log.db
expect_status 2 rankscope placement log.db --emit-map cray -o map
expect_text "$ERR" 'no measured traffic'
"$make_run" --ranks 8 --nodes 2 --hostile hostile.db
expect_status 2 rankscope placement hostile.db --emit-map hydra -o map
expect_text "$ERR" 'name the hosts with --hosts'
expect_status 2 rankscope placement hostile.db --emit-map hydra
expect_text "$ERR" 'needs -o FILE'
expect_status 2 rankscope placement hostile.db --emit-map cray -o hostile.db
expect_equal "$(ls)" $'hostile.db\nlog.db\nmissing.db'

step "a large run's report leaves the search to this command"
"$make_run" --ranks 36000 run.db
expect_status 0 rankscope report run.db
expect_text <(xargs -d'\n' <"$OUT" | tr -s ' ') 'only .rankscope placement. looks for a better rank map'
expect_status 0 rankscope placement run.db
expect_text "$OUT" 'rank map (was found|that follows)'
