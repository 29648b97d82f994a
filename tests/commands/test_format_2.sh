#!/usr/bin/env bash
# A recorded run of format 2, with rows in every table, opens whole.
#
# Two ranks on two hosts, each with a staged GPU that was 60% busy, took ten steps. In each, rank r computed for
# (r + 1) / 10 s in solve(), summed through an inlined function, and sent 8000 bytes. Rank 0 then wrote 1 MiB, and
# both waited for each other's message with tag 7 until the launcher was stopped.
# shellcheck source=tests/support/lib.sh
source "$(dirname "$0")/../support/lib.sh"
cp "$SOURCE/tests/data/format-2.db" run.db

echo "== every command reads it"
for command in report topology balance code placement resources status summary; do
  expect_status 0 rankscope $command run.db
done
expect_status 0 rankscope report run.db -o page.html

echo "== its known answers"
expect_status 0 rankscope report run.db -o report.json
expect_json report.json '.findings[0].id == "deadlock" and (.verdict.headline | test("MPI_Recv with tag 7"))'
expect_json report.json '.run.ending.signal == "SIGTERM" and [.ranks[].sent_bytes] == [{"1": 80000}, {"0": 80000}]'
expect_json report.json '.functions[0] | .name == "solve" and .max_rank == 1 and (.mean_s | near(1.5; 0.1))'
expect_json report.json '.regions[0] | .name == "solve" and (.mean_s | near(1.5; 0.05))'
expect_json report.json '.sites[] | select(.call == "MPI_Allreduce") | .late_ranks == "1" and (.wait_s | near(0.5; 0.05))'
expect_json report.json '[.devices.gpus[] | select(.use == "used").utilization] | length == 2 and all(near(0.6; 0.05))'
cmp run.db "$SOURCE/tests/data/format-2.db" || fail "reading changed the file"

echo "== what is written today holds all of it"
expect_status 0 rankscope merge run.db -o today.db
for table in $(sqlite3 run.db "SELECT name FROM sqlite_master WHERE type = 'table'"); do
  columns=$(sqlite3 run.db "SELECT group_concat('\"' || name || '\"') FROM pragma_table_info('$table')")
  sqlite3 run.db "SELECT $columns FROM $table" | sort >stored
  [[ -s stored ]] || fail "$table is empty"
  sqlite3 today.db "SELECT $columns FROM $table" | sort | diff stored - || fail "$table changed"
done
