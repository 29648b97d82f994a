#!/usr/bin/env bash
# shellcheck source=tests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"

CLASSIC=$SOURCE/tests/data/classic SAMPLES=$SOURCE/samples/scenarios

step "the reference cases match, figure for figure and byte for byte"
cases=0
while read -r name procs memory disk sha256; do
  status=$((procs == 0))
  expect_status $status rankscope plan "$CLASSIC/$name.yaml" --format json
  expect_equal "$name $(jq -r '[.procs, ([.master_memory_bytes, .worker_memory_bytes, .shared_memory_bytes],
    [.master_disk_bytes, .worker_disk_bytes, .shared_disk_bytes] | join(","))] | join(" ")' "$OUT")" "$name $procs $memory $disk"
  expect_status $status rankscope plan "$CLASSIC/$name.yaml" --format classic
  expect_equal "$name $(sha256sum <"$OUT")" "$name $sha256  -"
  cases=$((cases + 1))
done < <(grep -v '^#' "$CLASSIC/expected.txt")
expect_equal $cases 31

step "the text says what runs and what binds"
expect_status 0 rankscope plan "$SAMPLES/memory-bound.yaml"
expect_text "$OUT" '334 processes \(the master and 333 workers\) on 16 hosts'
expect_text "$OUT" 'Limited by +memory'
expect_text "$OUT" 'node01 +19 of 32'
expect_no_text "$OUT" '[Ss]lave'
expect_status 0 rankscope plan "$SAMPLES/mixed-cluster.yaml"
expect_text "$OUT" 'Limited by +limits.procs'

step "the page holds the plan"
expect_status 0 rankscope plan "$SAMPLES/memory-bound.yaml" -o plan.html
expect_text plan.html '"334 processes \(the master'

step "a long list of hosts is cut, unless --all"
expect_status 0 rankscope plan "$CLASSIC/29-100-hosts-global.yaml"
expect_text "$OUT" 'and 80 more hosts'
expect_status 0 rankscope plan "$CLASSIC/29-100-hosts-global.yaml" --all
expect_text "$OUT" 'host_99 +20 of 20'

step "a refusal exits with 1, and names what is missing"
expect_status 1 rankscope plan "$SAMPLES/too-small.yaml"
expect_text "$OUT" 'refused: laptop needs 6 GiB more memory'
expect_status 1 rankscope plan "$SAMPLES/too-small.yaml" -o plan.json
expect_json plan.json '.mode == "refused" and .missing == {resource: "memory", bytes: 6442450944} and .worker_memory_bytes == null'
expect_status 1 rankscope plan - --format classic <<<'{hosts: [{name: a, slots: 1, memory: 1g}], task: {master: {disk: 10g}}}'
expect_text "$OUT" 'need 11.0 GB of additional disk space'

step "without host classes, case 01 spreads better"
{ cat "$CLASSIC/01-unbalanced-cluster.yaml" && echo 'model: {host_classes: false}'; } >finer.yaml
expect_status 0 rankscope plan finer.yaml --format classic
expect_text "$OUT" 'slave  10.4 GB'

step "names stay text"
printf '%s\n' 'name: "\e[2J"' 'hosts: [{name: "a\e\"", slots: 2, memory: 1g}]' >escapes.yaml
for format in text classic; do
  expect_status 0 rankscope plan escapes.yaml --format $format
  expect_no_text "$OUT" $'\e'
done
expect_status 0 rankscope plan escapes.yaml --format json
expect_json "$OUT" '.procs_per_host == {"a\u001b\"": 1} and .limited_by == "model.prefer_sequential"'

step "bad input exits with 2"
expect_status 2 rankscope plan absent.yaml
expect_text "$ERR" 'absent.yaml: No such file'
expect_status 2 rankscope plan .
expect_text "$ERR" 'Is a directory'
expect_status 2 rankscope plan /dev/zero
expect_text "$ERR" 'limit of 64 MiB'
printf 'hosts:\n  - {name: a, slots: 2, memory: 4XB}\n' >typo.yaml
expect_status 2 rankscope plan typo.yaml
expect_text "$ERR" 'typo.yaml: line 2: hosts.memory: "4XB" has an unknown unit'
[[ ! -s $OUT ]] || fail "a bad scenario printed a plan"
