#!/usr/bin/env bash
# Patterns, RANKSCOPE_MIN_SECONDS, silence and opting out, on one node and on several.
# shellcheck source=tests/support/launch.sh
source "$(dirname "$0")/../support/launch.sh"
need_command mpirun.mpich sqlite3
ring=$SAMPLES/mpich/ring ending=$(program mpich ending)
me=$(id -un 2>/dev/null || id -u) id='[0-9a-f]{12}' date='20[0-9]{2}-[0-9]{2}-[0-9]{2}'

# expect_tree REGEX: all that is here but the directories that lead to it, joined by spaces.
expect_tree() {
  local found
  found=$(find . -mindepth 1 \( ! -type d -o -empty \) -printf '%P\n' | sort | paste -sd ' ')
  [[ $found =~ ^$1$ ]] || fail "line ${BASH_LINENO[0]}: found '$found', not /$1/"
}

quietly() {
  expect_status 0 "$@"
  expect_no_text "$ERR" .
  expect_no_text "$OUT" rankscope
}

step "a pattern makes its directories, which no value can leave"
PBS_JOBID='7[2].srv' PBS_QUEUE=.. PBS_ACCOUNT=../../x RANKSCOPE_OUTPUT='a/%u/%q/%a/%d/%j-%s-%p-%l-9%%.db' \
  quietly launch mpich 2 "$ring"
expect_tree "a/$me/_\./_\._\.\._x/$date/7_2_\.srv-none-ring-$id-9%\.db"
cd "$(dirname "$(find . -name '*.db')")"
expect_equal "$(sql 'SELECT uid, scheduler, job, account, partition FROM launch')" "$(id -u)|pbs|7[2].srv|../../x|.."
expect_equal "$(stat -c %a . ./*.db | paste -sd ' ')" "700 600"

step "a name with no pattern means what it did"
RANKSCOPE_OUTPUT='50%done-%x-%%-%.db' quietly launch mpich 2 "$ring"
RANKSCOPE_OUTPUT='missing/100%.db' expect_status 0 launch mpich 2 "$ring"
expect_one_line "cannot write .*/missing/100%.db"
expect_tree '50%done-%x-%%-%\.db'

step "launches of one job keep their runs, and a directory gets default names"
for output in %j.db %j.db %j/; do
  LSB_JOBID=5 LSB_JOBINDEX=0 RANKSCOPE_OUTPUT=$output quietly launch mpich 1 "$ring"
done
expect_tree "5\.1\.db 5\.db 5/rankscope-ring-$id\.db"

step "a short job leaves nothing, however it ends; nor does one that opts out"
export RANKSCOPE_OUTPUT=spool/%u/%p.db
RANKSCOPE_MIN_SECONDS=600 quietly launch mpich 2 "$ending" none 0.2
RANKSCOPE_MIN_SECONDS=600 expect_status 7 launch mpich 2 "$ending" abort 0.1
RANKSCOPE_OUTPUT='' RANKSCOPE_MIN_SECONDS=600 quietly launch mpich 2 "$ring"
RANKSCOPE_DISABLE=1 quietly launch mpich 2 "$ring"
expect_tree ""
RANKSCOPE_DISABLE=no RANKSCOPE_MIN_SECONDS=0.3 quietly launch mpich 2 "$ending" none 0.4
expect_tree "spool/$me/ending\.db"

step "what goes wrong is said only on request"
touch spool
quietly launch mpich 2 "$ring"
RANKSCOPE_VERBOSE=1 expect_status 0 launch mpich 2 "$ring"
expect_one_line "cannot write .*/spool/$me/ring.db: Not a directory"

step "rankscope run finds the run of a pattern, also below a directory with a % in its name"
unset RANKSCOPE_OUTPUT
mkdir %j && cd %j
for output in '%u/%d/%p-%l.db' plain.db; do
  expect_status 0 rankscope run -o "$output" -- mpirun.mpich -n 2 "$ring"
  expect_text "$ERR" "whole report: rankscope report ($me/$date/ring-$id|plain)\.db"
done
expect_tree "(plain\.db )?$me/$date/ring-$id\.db( plain\.db)?"

step "it says why there is none, but overrides a site and an opt-out"
RANKSCOPE_MIN_SECONDS=1m expect_status 2 rankscope run -- mpirun.mpich -n 2 "$ring"
expect_text "$ERR" "'1m', which is not a number of seconds"
export RANKSCOPE_MIN_SECONDS=600 RANKSCOPE_OUTPUT=%p.db
expect_status 0 rankscope run -- mpirun.mpich -n 2 "$ring"
expect_one_line "no run was kept: with RANKSCOPE_MIN_SECONDS=600"
expect_tree ""
RANKSCOPE_DISABLE=1 LD_PRELOAD=$COLLECTOR expect_status 0 rankscope run -- mpirun.mpich -n 2 "$ring"
expect_tree 'ring\.db'
unset RANKSCOPE_MIN_SECONDS

step "the only part of a launch becomes its run as it is, which is what a merge would write"
RANKSCOPE_OUTPUT=linked.db quietly launch mpich 2 "$ending" none 0.3
expect_status 0 rankscope merge linked.db -o merged.db
cmp <(sqlite3 linked.db .dump) <(sqlite3 merged.db .dump)
expect_equal "$(sqlite3 linked.db 'PRAGMA integrity_check; SELECT group_concat(rank) FROM v_ranks' | paste -sd ' ')" "ok 0,1"

need_cluster
need_command faketime mpirun.openmpi
unset OMPI_MCA_oob_tcp_if_include
ring=$SAMPLES/openmpi/ring
on_nodes() {
  timeout -k 5 120 "$MINICLUSTER" 2 mpirun.openmpi --host node1,node2 "$@"
}
recorded=(env LD_PRELOAD="$COLLECTOR" RANKSCOPE_OUTPUT=%u/%d/%p.db)

step "nodes with other programs, on either side of midnight, agree on one name"
cp "$ring" "$SCRATCH/other"
east=$(((86400 - 100 - $(date +%s) % 86400 + 86400) % 86400))
zone=$(printf 'ZZZ-%d:%d:%d' $((east / 3600)) $((east / 60 % 60)) $((east % 60)))
quietly on_nodes -n 1 "${recorded[@]}" TZ="$zone" "$ring" \
  : -n 1 "${recorded[@]}" TZ="$zone" FAKETIME_DONT_FAKE_MONOTONIC=1 faketime -f +200 "$SCRATCH/other"
expect_tree "$me/$date/(ring|other)\.db"
cd "$me"/*
expect_equal "$(sql "SELECT count(DISTINCT date(started_at / 1e9 + $east, 'unixepoch')), count(DISTINCT program), count(DISTINCT node) FROM processes")" "2|2|2"

step "a short job leaves nothing on several nodes either"
quietly on_nodes -n 2 "${recorded[@]}" RANKSCOPE_MIN_SECONDS=600 "$ring"
expect_tree ""

step "a node that ends early is in the run of one that goes on"
lingering=$(program openmpi lingering)
quietly on_nodes -n 2 "${recorded[@]}" RANKSCOPE_MIN_SECONDS=1.2 "$lingering" 1.3
expect_tree "$me/$date/lingering\.db"
report_json "$me"/*/*.db
expect_json "$JSON" '.run.state == "finished" and (.ranks | length) == 2'
