# shellcheck shell=bash
# Sourced after launch.sh by the tests of regions.

# expect_regions: the one run here has the times that the program left in $OUT, as lines of "RANK NAME SECONDS
# USEFUL_SECONDS", to within 5% of the run. A blank in a name is printed as "_". Leaves the report in $JSON.
expect_regions() {
  report_json
  jq -Rn --slurpfile report "$JSON" '
    $report[0] as $report | [inputs | [splits(" +")]] | group_by(.[1]) | map(
      [group_by(.[0])[] | map(.[3] | tonumber) | add] as $useful | .[0][1] as $name
      | {name: $name, within: ($report.balance.elapsed_s * 0.05),
         mean_s: (map(.[2] | tonumber) | add / $report.run.ranks),
         useful_s: ($useful | add / $report.run.ranks), most_s: ($useful | max),
         got: ($report.regions | map(select(.name | gsub(" "; "_") == $name)) | first)})' "$OUT" >"$SCRATCH/both.json"
  # shellcheck disable=SC2016
  expect_json "$SCRATCH/both.json" 'all(. as $want | .got
    | (.mean_s | near($want.mean_s; $want.within)) and (.mean_s - .mpi_s | near($want.useful_s; $want.within))
      and (.mpi_share > 0.9 or (.load_balance * $want.most_s | near($want.useful_s; $want.within))))'
}

# region NAME FILTER: the filter is true of that region in $JSON.
region() {
  expect_json "$JSON" "all(.regions[] | select(.name == \"$1\"); $2)"
}

expect_names() {
  expect_equal "$(jq -r '[.regions[].name] | sort | join(" ")' "$JSON")" "$1"
}
