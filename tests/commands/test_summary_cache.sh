#!/usr/bin/env bash
# The summary's cache is used, is private, and never gives a stale answer.
# shellcheck source=tests/support/lib.sh
source "$(dirname "$0")/../support/lib.sh"
PATH=$BUILD/tests:$PATH
export XDG_CACHE_HOME=$SCRATCH/cache
CACHE=$XDG_CACHE_HOME/rankscope

# expect_fresh FILTER: the answer with the cache is the one without it. A file that has just changed is not
# cached, so this waits until it can be.
expect_fresh() {
  sleep 0.05
  timeout -k 5 60 rankscope summary spool --by job --format json --no-cache -o fresh.json
  for _ in first again; do
    timeout -k 5 60 rankscope summary spool --by job --format json | diff fresh.json -
  done
  expect_json fresh.json "$1"
}

step "it is private, and is not written again while nothing changes"
make_spool spool 40
[[ $(stat -c %z spool/0/1000.db) != *.000000000* ]] || skip "this file system keeps only whole seconds"
expect_fresh '.runs == 40'
expect_equal "$(stat -c %a "$CACHE" "$CACHE"/*)" $'700\n600'
inode=$(stat -c %i "$CACHE"/*)
rankscope summary spool >/dev/null
expect_equal "$(stat -c %i "$CACHE"/*)" "$inode"

echo "== another build does not use it"
cp "$BUILD/bin/rankscope" other
./other summary spool >/dev/null
[[ $(stat -c %i "$CACHE"/*) != "$inode" ]] || fail "the cache was not replaced"

echo "== a file that is changed in place, with the same size and time"
cp -p spool/0/1000.db old.db
sqlite3 spool/0/1000.db "UPDATE launch SET user = 'zoe'"
touch -r old.db spool/0/1000.db
expect_equal "$(stat -c %s.%y spool/0/1000.db)" "$(stat -c %s.%y old.db)"
expect_fresh 'any(.rows[]; .user == "zoe")'

echo "== files that come, go and move"
rm spool/0/1000.db
mv spool/1 spool/moved
expect_fresh '.runs == 39 and any(.rows[]; .run == "spool/moved/1001.db")'

echo "== damage, and summaries that run at once"
for offset in 0 20 900 9000; do
  printf 'damage' | dd of="$(echo "$CACHE"/*)" bs=1 seek="$offset" conv=notrunc status=none
  expect_fresh '.runs == 39'
done
truncate -s 5001 "$CACHE"/*
pids=()
for n in 1 2 3 4; do
  timeout -k 5 60 rankscope summary spool --by job --format json -o "$n.json" &
  pids+=($!)
done
for n in 1 2 3 4; do
  wait "${pids[n - 1]}"
  diff fresh.json "$n.json"
done
expect_equal "$(find "$CACHE" -type f | wc -l)" 1

echo "== a cache that others can reach, or that cannot be made, is not used"
rm "$CACHE"/*
chmod 755 "$CACHE"
expect_fresh '.runs == 39'
expect_equal "$(ls "$CACHE")" ""
chmod 700 "$CACHE"
XDG_CACHE_HOME=$PWD/old.db/cache expect_fresh '.runs == 39'

step "a job that gains a part, and then dies without a trace in its files"
mkdir spool
make_run --nodes 2 --parts --running spool/job.db
part=$(echo spool/job.db.parts/*/node2.db)
mv "$part" late.db
expect_fresh '.core_hours * 60 | near(4; 0.1)'
mv late.db "$part"
sleep 600 &
rank=$!
trap 'kill "$rank" 2>/dev/null; rm -rf "$SCRATCH"' EXIT
for part in spool/job.db.parts/*/*.db; do
  sqlite3 "$part" "UPDATE processes SET pid = $rank, start_ticks = $(cut -d ' ' -f 22 "/proc/$rank/stat");
    UPDATE nodes SET pid_space = '$(cat /proc/sys/kernel/random/boot_id)/$(stat -L -c %i /proc/self/ns/pid)'"
done
expect_fresh '.endings.running == 1 and (.core_hours * 60 | near(8; 0.1))'
kill "$rank"
wait "$rank" || true
trap 'rm -rf "$SCRATCH"' EXIT
expect_fresh '.endings.running == 0 and .endings.unknown == 1'

step "a reader who may not write in the spool, and who loses the right to read a run"
make_spool spool 3
reader=(rankscope)
if ((EUID == 0)); then
  cp "$BUILD/bin/rankscope" .
  chmod 755 "$SCRATCH" .
  install -d -o 61001 "$SCRATCH/own"
  chgrp 61002 spool/0/1000.db
  reader=(env XDG_CACHE_HOME="$SCRATCH/own" setpriv --reuid 61001 --regid 61001 --groups 61002 ./rankscope)
fi
chmod 640 spool/0/1000.db
chmod -R a+rX,a-w spool/{1,2}
chmod 555 spool spool/0
trap 'chmod -R u+rwX "$SCRATCH"; rm -rf "$SCRATCH"' EXIT
sleep 0.05
expect_status 0 "${reader[@]}" summary spool --format json
expect_json "$OUT" '.runs == 3'
if ((EUID == 0)); then reader=("${reader[@]/61002/61003}"); else chmod 0 spool/0/1000.db; fi
chmod 0 spool/1
expect_status 0 "${reader[@]}" summary spool --format json
expect_json "$OUT" '.runs == 1 and .skipped_files == [{path: "spool/0/1000.db", reason: "Permission denied"},
  {path: "spool/1", reason: "Permission denied"}]'

echo "== a user who may not list the spool is led to their own directory"
((EUID == 0)) && reader=(setpriv --reuid nobody ./rankscope)
name=$(if ((EUID == 0)); then echo nobody; else id -un; fi)
mkdir -p "site/$name"
chmod 311 site
expect_status 2 "${reader[@]}" summary site --no-cache
expect_text "$ERR" "Permission denied; your own runs are in site/$name"
