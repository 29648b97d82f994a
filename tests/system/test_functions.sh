#!/usr/bin/env bash
# Sampled times against those that the program measured itself.
# shellcheck disable=SC2016
# shellcheck source=tests/support/sampling.sh
source "$(dirname "$0")/../support/sampling.sh"
need_cores 2

step "uneven work between calls that copy, call back and poll"
sampled 0 2 "$SCRATCH/app" steps
expect_code '.sampling | .sampled_ranks == 2 and .reason == null'
expect_code '.functions[0] | .name == "dense" and .module == "app" and .max_rank == 1'
expect_code "fn(\"dense\") | (.file | endswith(\"hot/main.c\")) and .line == $(line_of "$HOT/main.c" 'void dense(')"
# A step is as short as the period, so which function a sample hits is chance: these are four deviations.
expect_code '.own[1].dense as $want | fn("dense").max_s | near($want; 0.15)'
expect_code '([.own[].sparse] | add / 2) as $want | time("sparse") | near($want; 0.08)'
expect_code 'time("in_callback") == 0 and ([.modules[] | select(.name != "app").mean_s] | add // 0) < 0.08'
rankscope report run.db >brief
expect_text brief '^  dense [0-9]+ ms, sparse [0-9]+ ms'

step "threads"
OMP_WAIT_POLICY=active GOMP_SPINCOUNT=infinite sampled 0 1 "$SCRATCH/app" threads
for name in dense helper in_team; do
  expect_code ".own[0].$name as \$want | time(\"$name\") | near(\$want; 0.06)"
done
expect_code 'time("in_copy") == 0'
expect_code 'time("brief") > 0.15 and fn("brief").main_thread_s == 0'
expect_code 'fn("in_team").main_thread_s | near(0.4; 0.06)'
expect_code '.sampling.spinning_s > 0.05 and ([.modules[] | select(.name != "app").mean_s] | add // 0) < 0.05'
expect_equal "$(sql "SELECT group_concat(threads || ' ' || function) FROM profiles JOIN code_places
  ON code_places.id = json_extract(places, '\$[0]') WHERE threads != 'others'")" "main dense,main-in-team in_team"

step "rarer samples count for more"
sampled 0 1 "$SCRATCH/app" long
expect_code '(time("sparse") | near(1; 0.15)) and (time("dense") | near(11; 0.6)) and .sampling.period_s > 0.0044'

step "a rank that is killed keeps its functions"
sampled 9 1 "$SCRATCH/app" crash
expect_code 'time("dense") | near(0.2; 0.04)'

step "a refusal is reported, and costs nothing else"
sampled 0 1 "$SCRATCH/app" refused
expect_code '.functions == [] and .sampling.sampled_ranks == 0 and .sampling.total_s == null and .run.state == "finished"'
rankscope report run.db | tr -s ' \n' ' ' >brief
expect_text brief 'Not sampled: perf_event_open was refused.*perf_event_paranoid'
expect_text <(rankscope export run.db --format folded) '^Useful;main;.*\(before MPI_Ibarrier\) [0-9]{6,}$'

step "it can be turned off"
RANKSCOPE_SAMPLING=0 sampled 0 1 "$SCRATCH/app"
expect_code '.sampling.reason | test("RANKSCOPE_SAMPLING")'
