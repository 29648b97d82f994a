# shellcheck shell=bash
# What the tests on other MPIs, systems and CPUs ask of the run in $JSON. Source it after launch.sh.

# check_places: the run is that of two ranks of samples/imbalance.c, built with -g.
check_places() {
  local line
  line=$(grep -n 'MPI_Barrier(' "$SOURCE/samples/imbalance.c" | cut -d: -f1)
  expect_json "$JSON" ".sites[0] | .call == \"MPI_Barrier\" and .count == 40 and .function == \"main\" and .line == $line"
  expect_json "$JSON" '.sampling.sampled_ranks == 2 and .functions[0].name == "compute"'
}

# check_killed SIGNAL SECONDS: the run is that of two ranks of tests/programs/ending.c, and lost no call.
check_killed() {
  expect_json "$JSON" ".run.state == \"incomplete\" and (.ranks | length) == 2 and .ranks[0].calls.MPI_Barrier.count == 10 * $2"
  expect_json "$JSON" ".run.ending | .cause == \"signal\" and .signal == \"$1\""
}
