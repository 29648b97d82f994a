#!/usr/bin/env bash
# The commands of docs/tutorial.md, as they stand there.
# shellcheck source=tests/support/launch.sh
source "$(dirname "$0")/../support/launch.sh"
need_cores 2
[[ $(hwloc-calc --number-of core all) -ge 2 ]] || skip "needs two cores, not two threads of one"

mkdir "$SCRATCH/bin"
for name in mpicc mpirun; do
  ln -s "$(command -v $name.openmpi)" "$SCRATCH/bin/$name"
done
awk '/^```/ { inside = $0 == "```sh"; next } inside' "$SOURCE/docs/tutorial.md" >"$SCRATCH/commands"

step "every command works, and the result stays the same"
cp "$SOURCE/samples/pairs.c" .
PATH=$SCRATCH/bin:$PATH expect_status 0 timeout -k 5 300 bash -e "$SCRATCH/commands"
expect_equal "$(grep '^energy' "$OUT" | uniq -c | awk '{ print $1 }')" 3
expect_text comparison.html '</html>'

echo "== the second line is the one that the first run suggests"
suggested=$(sed -n 's/^ *rankscope run -- //p' "$ERR" | head -n 1)
expect_equal "$(sed -n 's/^rankscope run -o bound.db -- //p' "$SCRATCH/commands")" "$suggested"

echo "== each change removes its finding"
report_json first.db
expect_json "$JSON" '.findings[0].id == "ranks-share-cpu"'
report_json bound.db
expect_json "$JSON" '[.findings[].id] | index("load-imbalance") and (index("ranks-share-cpu") | not)'
uneven=$(jq .balance.load_balance "$JSON")
report_json even.db
expect_json "$JSON" ".balance.load_balance > $uneven"
