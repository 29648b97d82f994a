#!/usr/bin/env bash
# `rankscope placement`, and the findings as the report prints them, on generated runs.
# shellcheck source=tests/support/lib.sh
source "$(dirname "$0")/../support/lib.sh"
make_run=$BUILD/tests/make_run

step "a cyclic run beside the block model"
"$make_run" --ranks 8 --nodes 2 --cyclic run.db
expect_status 0 rankscope placement run.db
expect_text "$OUT" '8 ranks on 2 hosts: cyclic'
expect_text "$OUT" 'node2 +4 +1,3,5,7 +4-7 +2 ranks'
expect_text "$OUT" 'node1; likewise node2'
expect_status 0 rankscope placement run.db --format json
expect_json "$OUT" '.placement | .pattern == "cyclic" and .model.moved_ranks == "1,3-4,6"'
expect_json "$OUT" '.placement.off_node_bytes | .observed == .cyclic and .block < .observed'
expect_json "$OUT" '.binding | length == 1 and .[0].hosts == ["node1", "node2"]'
expect_status 0 rankscope placement run.db --format csv
expect_equal "$(cut -d, -f1,2,4 "$OUT" | sed -n '1p;3p' | xargs)" 'rank,host,model_host 1,node2,node1'

step "a missing rank leaves no model"
"$make_run" --ranks 8 --nodes 2 --missing 5 run.db
expect_status 0 rankscope report run.db --format json
expect_json "$OUT" '.placement.model == null and .placement.off_node_bytes.block == null'
expect_json "$OUT" '.findings[0] | .id == "missing-ranks" and (.message | contains("rank 5"))'

step "a large, badly bound run stays short"
"$make_run" --ranks 2000 --nodes 100 --threads 2 --badly-bound run.db
expect_status 0 rankscope placement run.db
expect_text "$OUT" '84 more hosts'
expect_text "$OUT" 'crowded'
(($(wc -l <"$OUT") < 80)) || fail "placement takes $(wc -l <"$OUT") lines"
expect_status 0 rankscope placement run.db --all
expect_text "$OUT" '^  node100 '
expect_status 0 rankscope report run.db --format json
expect_json "$OUT" '.findings[0].id == "ranks-share-cpu" and all(.findings[]; .message + .fix | length < 600)'
line=$(jq -r '.findings[0].launch_line' "$OUT")
expect_status 0 rankscope report run.db
grep -qF -- "$line" "$OUT" || fail "the launch line is not on one line: $line"

step "hostile names stay text"
"$make_run" --ranks 8 --nodes 2 --hostile --badly-bound run.db
for command in placement report; do
  expect_status 0 rankscope "$command" run.db
  expect_no_text "$OUT" $'\e'
  iconv -f UTF-8 -t UTF-8 "$OUT" >/dev/null || fail "$command printed invalid UTF-8"
done
