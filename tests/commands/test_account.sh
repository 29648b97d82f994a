#!/usr/bin/env bash
# The time account says the same in text, JSON and CSV, and leaves what an old run lacks unknown.
# shellcheck source=tests/support/lib.sh
source "$(dirname "$0")/../support/lib.sh"
PATH=$BUILD/tests:$PATH

step "rank 0 writes 600 MiB for 6 s of 10, while the others wait"
make_run --ranks 4 --seconds 10 run.db
sqlite3 run.db 'UPDATE processes SET mpi_ns = 6e9, init_end_ns = 0, end_ns = 10e9, life_ns = 10e9;
  UPDATE processes SET mpi_ns = 0, io_ns = 6e9, file_ns = 6e9, file_written_bytes = 600 << 20 WHERE rank = 0;
  UPDATE threads SET end_ns = 10e9; DELETE FROM calls'
expect_status 0 rankscope report run.db --expand account
expect_equal "$(sed -n 3p "$OUT")" \
  "Time: ########FFF.........  45% waiting for other ranks (.), 40% computing (#), 15% file I/O (F)"
expect_text "$OUT" '^  rank 0 +0 B +600 MiB +6.00 s +100 MiB/s$'
rankscope report run.db --format json >report.json
expect_json report.json '.ranks[0].time == {startup_s: 0, compute_s: 4, io_s: 6, blocked_s: 0, cpu_wait_s: 0, after_s: 0}'
expect_json report.json '(.account.parts | map(.share) | add | near(1; 1e-6)) and .account.files[0].ranks == 1'
expect_text <(rankscope balance run.db --format csv --table parts) '^io,1.5,0.15,'
expect_text <(rankscope balance run.db --format csv --table files) '^posix,0,629145600,6,104857600,1'
expect_text <(rankscope balance run.db --format csv) ',startup_s,compute_s,io_s,blocked_s,cpu_wait_s,after_s,'

step "bytes that only the kernel saw are owned up to"
make_run --ranks 4 run.db
expect_no_text <(rankscope report run.db --expand account) 'kernel counted'
sqlite3 run.db 'UPDATE processes SET written_bytes = 1 << 30'
expect_text <(rankscope report run.db --expand account) 'kernel counted 4 GiB written'

step "a hang of 15 s is waiting, also in a run without call sites"
make_run --ranks 4 --hung run.db
rankscope report run.db --format json >report.json
expect_json report.json '.account.parts | map({(.name): .mean_s}) | add | .imbalance > 15 and .communication < 4'

step "format 1"
rankscope report "$SOURCE/tests/data/format-1.db" --format json >report.json
expect_json report.json 'all(.ranks[].time[]; . == null) and .account.files[0].written_bytes == null
  and [.account.parts[] | select(.mean_s != null).name] == ["imbalance", "communication"]'
expect_status 0 rankscope report "$SOURCE/tests/data/format-1.db" --expand account
expect_text "$OUT" '^Time: .*outside MPI'
expect_text "$OUT" 'other parts are unknown'
