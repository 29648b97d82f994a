#!/usr/bin/env bash
# What all commands share: help, hints, finding the run, and writing the output.
# shellcheck source=tests/support/lib.sh
source "$(dirname "$0")/../support/lib.sh"
PATH=$BUILD/tests:$PATH
RUN=$SCRATCH/run.db
make_run --ranks 4 --nodes 2 "$RUN"

step "every command has help that fits a terminal"
expect_status 0 rankscope --help
mapfile -t commands < <(sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p' "$OUT")
((${#commands[@]} >= 5)) || fail "only these commands: ${commands[*]}"
for command in "${commands[@]}"; do
  expect_status 0 rankscope "$command" --help
  expect_text "$OUT" "^Usage: rankscope $command "
  expect_no_text "$OUT" '.{101}'
  expect_equal "$(rankscope help "$command")" "$(<"$OUT")"
done
expect_status 0 rankscope --version
expect_text "$OUT" '^rankscope [0-9]+\.[0-9]+\.[0-9]+$'

step "a mistake gets a hint, and status 2"
while IFS=: read -r -u 3 words hint; do
  read -ra arguments <<<"$words"
  expect_status 2 rankscope "${arguments[@]}"
  expect_text "$ERR" "$hint"
  [[ ! -s $OUT ]] || fail "output from: $words"
done 3<<'END'
:^Usage
reprot:did you mean 'report'
Balance:did you mean 'balance'
topo:did you mean 'topology'
--verison:did you mean '--version'
mpirun -n 2 app:rankscope run -- mpirun
run.db:rankscope report run.db
frobnicate:lists the commands
report --fromat json:did you mean --format\?
report x.db -format json:did you mean --format\?
report --json:did you mean --format json\?
report --format csv:takes text\|json
report --format:--format needs a value
report --all=yes:takes no value
report --expand call:no section is called 'call'
balance --frobnicate:has no flag '--frobnicate'
balance --min 80:from 0 to 1
balance --min 0,8:from 0 to 1
balance --min nan:from 0 to 1
balance --table calls:for --format csv
status --watch --interval 0:takes seconds
status a.db b.db:'b.db' is one too many
merge:needs PART
merge a.db:needs -o RUN
report:no run in this directory
END

step "a missing, truncated or foreign file is named"
head -c 6000 "$RUN" >cut.db
echo "not a run" >text.db
for file in absent.db cut.db text.db; do
  for command in report topology balance status; do
    expect_status 2 rankscope "$command" "$file" -o out
    expect_text "$ERR" "^rankscope: $file: "
  done
done
expect_equal "$(echo *)" "cut.db text.db"

step "without RUN, the newest is read and named"
make_run --ranks 2 old.db
touch -d '1 hour ago' old.db
make_run --ranks 6 new.db
expect_status 0 rankscope balance --format JSON
expect_json "$OUT" '.run.ranks == 6'
expect_text "$ERR" 'newest run.*new.db'

step "-o takes the format from its ending, and keeps a link and a mode"
rankscope balance "$RUN" -o out.csv
expect_text out.csv '^rank,host,pid,'
chmod 640 out.csv
ln -s out.csv link
rankscope balance "$RUN" --format json -o link
expect_json out.csv '.run.ranks == 4'
expect_equal "$(stat -c %a out.csv) $(echo *)" "640 link out.csv"
rankscope balance "$RUN" -o /dev/null
echo first >log
rankscope balance "$RUN" -o /dev/fd/4 4>>log
expect_equal "$(head -n 1 log) $(grep -c Balance log)" "first 1"

step "-o never replaces a run or an input"
cp "$RUN" a.db
cp "$RUN" b.db
ln -s a.db alias
for target in a.db alias b.db; do
  expect_status 2 rankscope report a.db -o "$target"
  expect_text "$ERR" 'would overwrite'
  cmp "$target" "$RUN"
done
make_run --parts live.db
expect_status 2 rankscope report a.db -o live.db
echo "{}" >needs.yaml
expect_status 2 rankscope report a.db --requirements needs.yaml -o needs.yaml
expect_text "$ERR" 'would overwrite the input'

step "a failed write is reported, and leaves the old file"
make_run --ranks 2000 big.db
expect_status 2 rankscope report "$RUN" -o /dev/full
expect_text "$ERR" '/dev/full: cannot write: No space'
expect_status 2 bash -c 'rankscope topology big.db >/dev/full'
expect_text "$ERR" 'standard output: cannot write: No space'
expect_status 2 rankscope report "$RUN" -o absent/out
expect_text "$ERR" 'absent/out: cannot write'
echo old >out
expect_status 2 bash -c 'trap "" XFSZ; ulimit -f 8; rankscope topology big.db -o out'
expect_text "$ERR" 'out: cannot write: File too large'
expect_status 153 bash -c 'ulimit -f 8 -c 0; rankscope topology big.db -o out; exit'
expect_equal "$(cat out) $(echo *)" "old big.db out"

step "a closed pipe ends quietly"
make_run --ranks 2000 big.db
for prelude in : 'trap "" PIPE'; do
  expect_status 0 bash -c "$prelude; rankscope topology big.db | head -n 1"
  expect_equal "$(<"$ERR")" ""
done

step "colour only on a terminal, and not under NO_COLOR"
on_terminal() {
  TERM=xterm script -qec "rankscope report $RUN" /dev/null </dev/null
}
NO_COLOR='' on_terminal >colour
NO_COLOR=1 on_terminal >plain
rankscope report "$RUN" >piped
expect_text colour $'\033\\[1m'
expect_text plain Balance
expect_no_text plain $'\033'
expect_no_text piped $'\033'
