#!/usr/bin/env bash
# `rankscope code`, the folded stacks, and the functions in `compare`.
# shellcheck disable=SC2016
# shellcheck source=tests/support/lib.sh
source "$(dirname "$0")/../support/lib.sh"
PATH=$BUILD/tests:$PATH

make_run --samples --ranks 4 --nodes 2 even.db
make_run --samples --ranks 4 --nodes 2 --slow 2 --parts slow.db

echo "== every format has the same figures"
rankscope code slow.db --format json >code.json
rankscope report slow.db --format json >report.json
expect_json code.json '.functions[0] | .name == "relax" and .module == "stencil" and .line == 40 and .max_rank == 2'
expect_json code.json '.functions | map(.mean_s) == (map(.mean_s) | sort | reverse) and .[2].name == null'
expect_json code.json '.sampling as $s | ([.functions[].mean_s] | add) + $s.other_s | near($s.total_s; 1e-6)'
expect_json report.json '.balance.mean_useful_s as $want | .sampling.total_s | near($want; 0.1)'
expect_equal "$(jq -c .functions code.json)" "$(jq -c .functions report.json)"
rankscope code slow.db --format csv >functions.csv
expect_equal "$(($(wc -l <functions.csv) - 1))" "$(jq '.functions | length' code.json)"
expect_text functions.csv '^relax,stencil,[0-9]+,src/relax.c,40,'
expect_text <(rankscope code slow.db --format csv --table modules) '^libblas.so.3,/usr/lib/libblas.so.3,'
rankscope code slow.db >text
expect_text text '^  relax +relax.c:40 +[0-9]+% .* rank 2$'
expect_text text '^  libblas.so.3\+0x[0-9a-f]+ '
expect_text text '^  \(other\) '
expect_status 2 rankscope code slow.db --table modules

echo "== the brief report sums a stripped program by module"
expect_text <(rankscope report even.db) '^  relax [0-9.]+ s, '
cp even.db stripped.db
sqlite3 stripped.db "UPDATE code_places SET function = NULL"
expect_text <(rankscope report stripped.db) 'By module: stencil [0-9.]+ s'

echo "== folded stacks"
rankscope export slow.db -o run.folded
expect_text run.folded "^Useful;stencil;relax $(jq '.functions[0].mean_s * 1e6 | floor' code.json)$"
expect_equal "$(grep -cvE '^(Useful|MPI)(;[^;]+)+ [0-9]+$' run.folded)" 0
expect_status 2 rankscope export slow.db --format folded --host node1

echo "== compare gives what changed, and nothing where nothing did"
rankscope compare even.db slow.db --format json >compare.json
change=$(rankscope code even.db --format json | jq --slurpfile slow code.json '$slow[0].functions[1].mean_s - .functions[1].mean_s')
expect_json compare.json ".functions[] | select(.name == \"residual\") | .differs and (.change_s | near($change; 1e-6))"
rankscope compare even.db slow.db >text
expect_text text '^  residual .* -[0-9.]+ s$'
rankscope compare even.db even.db >text
expect_text text 'None changed'

echo "== a name stays text"
make_run --samples --ranks 4 --hostile hostile.db
for words in "code" "code --all" "code --format csv" "export --format folded" "report"; do
  # shellcheck disable=SC2086
  rankscope $words hostile.db >text
  expect_no_text text $'\x1b'
done
expect_equal "$(rankscope export hostile.db --format folded | grep -cvE '^(Useful|MPI)(;[^;]+)+ [0-9]+$')" 0

echo "== a run from before sampling"
cp "$SOURCE/tests/data/format-1.db" old.db
expect_text <(rankscope code old.db) 'holds no samples'
expect_no_text <(rankscope report old.db) 'Hot functions'
expect_equal "$(rankscope code old.db --format csv)" "$(head -n 1 functions.csv)"
expect_status 2 rankscope export old.db --format folded
