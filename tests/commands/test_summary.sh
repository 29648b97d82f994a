#!/usr/bin/env bash
# `rankscope summary`: agreement with the report, what it skips, its formats and its flags.
# shellcheck source=tests/support/lib.sh
source "$(dirname "$0")/../support/lib.sh"
PATH=$BUILD/tests:$PATH
export XDG_CACHE_HOME=$SCRATCH/cache TZ=UTC

summary() {
  expect_status 0 timeout -k 5 60 rankscope summary "$@"
}

step "a run's row agrees with its report"
make_run --slurm --slow 3 --sites --threads 2 --seconds 3600 --hardware "pack:1 core:20 pu:1" run.db
rankscope report run.db --format json -o report.json
summary run.db --by program --format json
jq --slurpfile report report.json '.rows[0] + {report: $report[0]}' "$OUT" >both.json
# shellcheck disable=SC2016
expect_json both.json '.report as $r | (.waste_by_cause + {compute: .useful_core_hours}) as $ours
  | .key == "app" and .top_finding == "load-imbalance" and .run == "run.db"
  and (.core_hours | near($r.resources.granted_core_hours; 1e-6))
  and (.top_finding_core_hours | near($r.findings[0].cost_core_hours; 1e-6))
  and all($r.account.parts[] | select(.core_hours > 0); . as $part | $ours[.name] | near($part.core_hours; 1e-3))
  and ($ours.unused | near(4; 1e-3)) and .memory_used_bytes == $r.resources.total.used_memory_bytes
  and (.core_hours - .useful_core_hours - .wasted_core_hours | near(0; 1e-6))
  and (([.waste_by_cause[]] | add) - .wasted_core_hours | near(0; 1e-6))'

step "parts, copies, links and running jobs count once, and nothing is changed"
mkdir -p spool/{a,b,c/d}
make_run --seconds 3600 --nodes 2 spool/a/whole.db
make_run --seconds 3600 --nodes 2 --parts spool/a/whole.db
cp spool/a/whole.db spool/b/copy
cp spool/a/whole.db.parts/*/node2.done4.db spool/b/one-node.db
ln -s ../a/whole.db spool/b/link.db
ln -s .. spool/b/loop
make_run --seconds 3600 --nodes 2 --parts --seed 2 spool/c/d/unmerged.db
make_run --seconds 3600 --nodes 2 --parts --seed 3 --running spool/c/running.db
make_run --seconds 3600 --nodes 2 --parts --seed 4 --hung spool/c/hung.db
listing() { find spool -printf '%p %s %T@ %C@\n'; }
listing >before
summary spool spool/a/ --by job --format json
expect_json "$OUT" '.runs == 4 and .skipped == 0 and .copies == 3 and (.core_hours | near(32; 0.01))
  and .endings.finished == 2 and .endings.running == 1 and .rows[0].run == "spool/c/hung.db"'
listing | diff before -
summary spool/c/running.db --format json
expect_json "$OUT" '.runs == 1 and (.core_hours | near(8; 0.01))'

step "format 1 counts for what it holds, and an import's hours are unknown"
cp "$SOURCE/tests/data/format-1.db" old.db
rankscope report old.db --format json -o report.json
summary old.db --format json
waiting=$(jq '[.account.parts[] | select(.name == "imbalance" or .name == "communication").share] | add' report.json)
expect_json "$OUT" ".runs_of_format_1 == 1 and .rows[0].key == \"$(id -un)\" and .top_finding == \"load-imbalance\"
  and ((.waste_by_cause | .imbalance + .communication) / .core_hours | near($waiting; 0.01))"
printf 'Hello from rank %d of 2 on node1\n' 0 1 | rankscope import - -o imported.db
summary imported.db --format json
expect_json "$OUT" '.runs == 1 and .runs_without_hours == 1 and .rows[0].wasted_core_hours == null
  and .rows[0].core_hours == null and .rows[0].waste_by_cause == null'

step "what cannot be read is skipped, counted and named"
mkdir spool
make_run spool/good.db
head -c 5000 spool/good.db >spool/cut.db
{ head -c 4096 spool/good.db && head -c "$(stat -c %s spool/good.db)" /dev/zero; } >spool/damaged.db
sqlite3 spool/foreign.db 'CREATE TABLE t (x)'
echo text | tee spool/text.db spool/slurm-1.out spool/.hidden.db >/dev/null
mkfifo spool/fifo.db spool/pipe
ln -s nowhere spool/dangling.db
ln -s self.db spool/self.db
for _ in cold warm; do
  summary spool --format json
  expect_json "$OUT" '.runs == 1 and .skipped == 7 and all(.skipped_files[]; .reason | length > 5)
    and [.skipped_files[].path | ltrimstr("spool/") | rtrimstr(".db")]
      == ["cut", "damaged", "dangling", "fifo", "foreign", "self", "text"]'
done
summary spool
expect_text "$OUT" '^  spool/cut.db: the file is truncated'
summary spool --format csv
expect_text "$ERR" 'skipped spool/foreign.db: not a rankscope run'
expect_equal "$(wc -l <"$OUT")" 2
summary spool/cut.db
expect_text "$OUT" "No run could be read"
expect_status 2 rankscope summary spool missing
expect_text "$ERR" 'missing: No such file'

step "rows, periods and names"
make_spool spool 60
summary spool --format json
mv "$OUT" all.json
expect_json all.json '.runs == 60 and (.rows | length == 6) and (.rows | . == sort_by(-.wasted_core_hours))
  and (.rows | INDEX(.key) | .ana.top_finding == "load-imbalance" and .ben.top_finding == "idle-cpus"
    and .dev.endings.signal > 0 and .eli.endings.time_limit > 0 and .eli.failed_core_hours > 0
    and .fay.top_finding == null and .fay.failed_core_hours == 0)'
held=$(jq .core_hours all.json)
for by in account:3 program:5 job:60; do
  summary spool --by "${by%:*}" --format json
  expect_json "$OUT" "(.rows | length == ${by#*:}) and ([.rows[].core_hours] | add | near($held; 1e-6))"
done
day=$(date -d '10 days ago' +%F)
summary spool --since "$day" --format json
expect_json "$OUT" ".runs > 0 and .runs < 60 and all(.rows[]; .ended_at >= \"$day\")"
later=$(jq .core_hours "$OUT")
summary spool --until "${day}T00:00" --format json
expect_json "$OUT" ".core_hours | near($held - $later; 1e-6)"
for age in 31d 5W '744 hours'; do
  summary spool --since "$age" --format json
  expect_json "$OUT" '.runs == 60'
done
summary spool --user ben --format json
expect_json "$OUT" '.by == "job" and (.rows | length == 10) and all(.rows[]; .user == "ben")'
summary spool --since 1s
expect_text "$OUT" 'No run is of that period or name'
summary spool --user nobody-here --format csv
expect_equal "$(wc -l <"$OUT")" 1
for bad in 7 3m -1d 2025-02-30 01/02/2025 nand; do
  expect_status 2 rankscope summary spool --since "$bad"
  expect_text "$ERR" "since takes .* not '$bad'"
done
expect_status 2 rankscope summary spool --since 1d --until 2d

step "a note tells what was lost, why, the fix and a command that works anywhere"
make_spool "a spool" 12
summary "a spool" --user ben --notes
expect_text "$OUT" '^Your job [0-9]+ of gmx_mpi, started on .* held [0-9.]+ core-hours\. About .* unused cores\.$'
expect_text "$OUT" '^Why: [0-9]+ of the [0-9]+ cores'
expect_text "$OUT" '^What should help: .*--ntasks='
(cd / && bash -c "$(grep -m 1 '^    rankscope report' "$OUT")") >report.txt
expect_text report.txt idle-cpus

step "names stay text"
make_spool spool 12 2 hostile
make_run --hostile --slow 1 spool/$'=new\nline\e[31m.db'
echo >spool/$'\e]0;title\a.db'
for by in user account program job; do
  summary spool --by "$by" --notes --all
  LC_ALL=C expect_no_text "$OUT" $'[\x01-\x09\x0b-\x1f\xff]'
  summary spool --by "$by" --notes --format csv
  iconv -f UTF-8 -t UTF-8 "$OUT" >rows.csv
  expect_status 0 sqlite3 -json :memory: '.import --csv rows.csv rows' 'SELECT * FROM rows'
  expect_no_text "$ERR" . # where it complains of a ragged row
  expect_json "$OUT" 'length > 1 and all(.[][]; test("^[=+@-]") | not)'
  summary spool --by "$by" --notes --format json
  expect_json "$OUT" '.runs == 13 and .skipped == 1'
done

step "a run that is too large to hold has the same hours"
mkdir small large
make_run --slurm --slow 3 --ranks 400 --nodes 4 --parts small/run.db
cp -r small/run.db.parts large
truncate -s 20M large/run.db.parts/*/*.db # SQLite ignores what follows its pages
summary small --format json
mv "$OUT" small.json
summary large --format json
jq --slurpfile small small.json '. + {small: $small[0]}' "$OUT" >both.json
# shellcheck disable=SC2016
expect_json both.json '.small as $s | .runs_without_findings == 1 and $s.runs_without_findings == 0
  and .top_finding == null and .main_cause == "imbalance" and .rows[0].run == "large/run.db"
  and .endings == $s.endings and .memory_used_bytes == $s.memory_used_bytes
  and (.core_hours | near($s.core_hours; 1e-6)) and (.wasted_core_hours | near($s.wasted_core_hours; 1e-6))'
summary large
expect_text "$OUT" 'findings of 1 very large run are left out'
