#!/usr/bin/env bash
# A spool that everyone writes to: who can read a run, what another user can do to it, and spools that fail.
# shellcheck source=tests/support/site.sh
source "$(dirname "$0")/../support/site.sh"
need_command mpirun.mpich sqlite3
cp "$SAMPLES/mpich/ring" "$(program mpich ending)" "$(program mpich lingering)" "$SCRATCH"
cc -D_GNU_SOURCE "$SOURCE/tests/programs/squatter.c" -o "$SCRATCH/squatter"
chmod 755 "$SCRATCH"/{ring,ending,lingering,squatter}
export PBS_JOBID=7

# job USER PATTERN [PROGRAM ARGS...]: it must end well, and say nothing of us.
job() {
  local user=$1 pattern=$2
  shift 2
  (($#)) || set -- ring
  expect_status 0 as "$user" timeout -k 5 60 mpirun.mpich -n 2 -genv LD_PRELOAD "$COLLECTOR" \
    -genv RANKSCOPE_OUTPUT "$SPOOL/$pattern" "$SCRATCH/$1" "${@:2}"
  expect_no_text "$ERR" .
}

# expect_run USER GLOB: the one file that the user has in the spool, which is whole and theirs.
expect_run() {
  RUN=$(find "$SPOOL" -user "$1" ! -type d)
  # shellcheck disable=SC2053
  [[ -f $RUN && $RUN == "$SPOOL"/$2 ]] || fail "line ${BASH_LINENO[0]}: $1 has '$RUN', not $2"
  expect_equal "$(stat -c '%a %G' "$RUN")" "640 support"
  expect_equal "$(sqlite3 -readonly "$RUN" "SELECT user, count(*) FROM launch, processes WHERE ending = 'finalized'")" "$1|2"
}

step "staff read a run and others do not, whatever the umask"
for mask in 000 077; do
  new_spool
  (umask $mask && job alice %u/%d/%j.db)
  expect_run alice 'alice/*/7.db'
  expect_equal "$(find "$SPOOL" -mindepth 1 -type d -printf '%m %g\n' | uniq)" "2750 support"
done
expect_status 0 as helen rankscope report "$RUN"
expect_status 2 as bob rankscope report "$RUN"
expect_text "$ERR" "Permission denied"
for user in bob helen; do
  expect_status 1 as $user rm -f "$RUN"
  expect_status 1 as $user mv "$SPOOL/alice" "$SPOOL/gone"
done

step "a run that is passed off as another user's is named, and not counted"
as bob mkdir -m 750 "$SPOOL/bob"
install -o bob -g support -m 640 "$RUN" "$SPOOL/bob/forged.db"
sqlite3 "$SPOOL/bob/forged.db" "UPDATE launch SET id = 'forged', job = '8'"
as bob ln -s "$RUN" "$SPOOL/bob/soft.db"
ln "$RUN" "$SPOOL/bob/hard.db" # which bob could do himself where fs.protected_hardlinks is off
expect_status 0 as helen rankscope summary "$SPOOL" --no-cache --format json
expect_json "$OUT" '.runs == 1 and [.rows[].key] == ["alice"] and .skipped == 2'
cat "$ERR" >>"$OUT"
expect_text "$OUT" 'forged\.db'

step "a directory that another user made first is not used, whatever it is"
install -d -o alice -m 777 "$SCRATCH/trap"
for plant in "mkdir -m 777" "mkdir -m 0" mkfifo "ln -s $SCRATCH/trap"; do
  new_spool
  # shellcheck disable=SC2086
  as bob $plant "$SPOOL/alice"
  job alice %u/%j.db
  expect_run alice alice+alice/7.db
done
new_spool
as bob mkdir -m 777 "$SPOOL"/alice{,+alice}
job alice %u/%j.db
expect_run alice 'alice+????????????????/7.db'
expect_equal "$(ls -A "$SCRATCH/trap")" ""

step "users do not share a date's directory, as its owner could rename their runs"
new_spool
job alice %d/%j.db
job bob %d/%j.db
expect_run alice '20??-??-??/7.db'
expect_run bob '20*/7.db'
expect_equal "$(stat -c %U "$(dirname "$RUN")")" bob

step "nor is a name of another user's, in the spool itself"
for plant in "mkfifo 7.db" "mkdir -m 777 7.db" "mkdir -m 777 7.db.parts" "ln -s $SCRATCH/trap/x 7.db" "ln -s $SCRATCH/trap 7.db.parts"; do
  new_spool
  # shellcheck disable=SC2086
  as bob env -C "$SPOOL" $plant
  job alice %j.db
  expect_run alice 7+alice.db
done
expect_equal "$(ls -A "$SCRATCH/trap")" ""

step "a copy that is planted while the job runs, with its launch's id, is neither joined nor in the way"
new_spool
as alice timeout -k 5 60 mpirun.mpich -n 2 -genv LD_PRELOAD "$COLLECTOR" -genv RANKSCOPE_OUTPUT "$SPOOL/%j.db" \
  "$SCRATCH/lingering" 60 >/dev/null 2>&1 &
running=$!
until part=$(compgen -G "$SPOOL/7.db.parts/*/*.db") \
  && pid=$(sqlite3 -readonly "$part" "SELECT pid FROM processes WHERE rank = 0 AND (SELECT sum(ended) FROM processes) = 1") \
  && [[ $pid ]]; do
  kill -0 $running || fail "the running job was never seen"
  sleep 0.02
done
expect_status 1 as bob cat "$part"
expect_status 0 as helen rankscope status "$SPOOL/7.db"
install -o bob -m 666 "$part" "$SPOOL/7.db"
sqlite3 "$SPOOL/7.db" "UPDATE launch SET account = 'forged'"
exec {lock}<"$SPOOL/7.db" && flock "$lock"
kill "$pid"
wait $running || true
# shellcheck disable=SC2016
timeout 60 sh -c 'while [ -e "$SPOOL/7.db.parts" ]; do sleep 0.02; done'
exec {lock}<&-
expect_run alice 7.1.db
expect_equal "$(sqlite3 -readonly "$RUN" 'SELECT quote(account) FROM launch')" NULL

step "parts that are planted beside a run are not shown in its place"
install -d -o bob "$RUN.parts/forged"
install -o bob "$SPOOL/7.db" "$RUN.parts/forged/x.done2.db"
sqlite3 "$RUN.parts/forged/x.done2.db" "UPDATE processes SET program = 'forged', started_at = started_at + 1e12"
as helen rankscope report "$RUN" --format json >"$JSON"
expect_no_text "$JSON" forged
expect_json "$JSON" '.run.state == "finished"'

step "a spool that only root writes to, with a directory for each user"
new_spool 755
install -d -o alice -g support -m 2750 "$SPOOL/alice"
job alice %u/%d/%j.db
expect_run alice 'alice/*/7.db'
job bob %u/%d/%j.db
expect_equal "$(ls -A "$SPOOL")" alice

step "another user who holds the node's sockets gets nothing, and stops nothing"
new_spool
export RANKSCOPE_RUN_ID=foreseen
cc -DLIBRARY -shared -fPIC "$SOURCE/tests/programs/stub_job.c" -o "$SCRATCH/libstub.so"
cc -D_GNU_SOURCE "$SOURCE/tests/programs/stub_job.c" "$SCRATCH/libstub.so" -o "$SCRATCH/stub_job"
chmod 755 "$SCRATCH"/{libstub.so,stub_job}
# pair PAUSE_US [HOST]: two ranks of alice's whose launch id is always the same. The second may be on another host.
pair() {
  local rank ranks=() host=$HOSTNAME
  truncate -s 0 meeting && truncate -s 4096 meeting
  for rank in 0 1; do
    # shellcheck disable=SC2016
    unshare --uts bash -c 'hostname "$0" && as "$@"' "$host" alice timeout -k 5 60 env PMI_RANK=$rank PMI_SIZE=2 \
      LD_PRELOAD="$COLLECTOR" RANKSCOPE_OUTPUT="$SPOOL/%u/%j.db" "$SCRATCH/stub_job" $rank 1 "$1" <>meeting >/dev/null &
    ranks+=($!) host=${2:-$host}
  done
  wait "${ranks[0]}" && wait "${ranks[1]}"
}
pair 200000 &
until socket=$(grep -om 1 "rankscope-[^ ]*-$(id -u alice)-.*-" /proc/net/unix); do
  ((SECONDS < 600)) || fail "the monitor's socket was never seen"
  kill -0 $! 2>/dev/null || { pair 200000 & }
done
wait $!
launch_id=$(sqlite3 -readonly "$SPOOL/alice/7.db" 'SELECT id FROM launch')
for how in "listen 1100" "bind 1" "stuff 1"; do
  rm -r "${SPOOL:?}/alice"
  : >held
  setpriv --reuid bob timeout -k 5 60 "$SCRATCH/squatter" "${how% *}" "$socket" "${how#* }" >held &
  squatter=$!
  until [[ -s held ]]; do kill -0 $squatter && sleep 0.01; done
  pair 0
  kill $squatter
  wait $squatter || true
  expect_equal "$(<held)" ready
  expect_run alice alice/7.db
done

step "nodes agree on a name although another user has taken their link and their directories"
new_spool
as bob ln -s "$SPOOL/alice/stolen.db" "$SPOOL/.rankscope-$launch_id-0"
as bob mkfifo "$SPOOL/.rankscope-$launch_id-1"
as alice ln -s "$SPOOL/stolen.db" lure
ln -P "$SCRATCH/home/alice/lure" "$SPOOL/.rankscope-$launch_id-2"
as bob mkdir -m 777 "$SPOOL"/alice{,+alice}
pair 0 elsewhere
rm "$SPOOL/.rankscope-$launch_id-2"
expect_run alice 'alice+????????????????/7.db'
unset RANKSCOPE_RUN_ID

step "the module records a user's jobs beside their own preload, until it is unloaded"
if command -v modulecmd >/dev/null; then
  new_spool
  echo 'int own;' | cc -shared -fPIC -x c - -o "$SCRATCH/own.so"
  sed -i "s|^set spool .*|set spool $SPOOL|; s|^set min_seconds .*|set min_seconds 0.1|" "$PREFIX"/share/modulefiles/rankscope-site/*
  # shellcheck disable=SC2016
  expect_status 0 as alice MODULEPATH="$PREFIX/share/modulefiles" LD_PRELOAD="$SCRATCH/own.so" timeout -k 5 60 bash -ec '
    eval "$(modulecmd bash load rankscope-site)"; echo "$LD_PRELOAD"; mpirun.mpich -n 2 "$SCRATCH/ending" none 0.2
    eval "$(modulecmd bash unload rankscope-site)"; echo "$LD_PRELOAD" ${!RANKSCOPE_M*} ${!RANKSCOPE_O*}'
  expect_equal "$(cat "$OUT" "$ERR" | paste -sd ' ')" "$SCRATCH/own.so:$COLLECTOR worked $SCRATCH/own.so"
  expect_run alice 'alice/20*/7-ending-*.db'
else
  echo "SKIP: modulecmd is not installed"
fi

step "a spool that is missing, read-only or full costs the job nothing"
SPOOL=$SCRATCH/missing job alice %u/%j.db
for options in ro size=4k nr_inodes=3; do
  new_spool
  mount -t tmpfs -o "$options,mode=3773,gid=61999" tmpfs "$SPOOL"
  job alice %u/%j.db
  expect_equal "$(ls -A "$SPOOL")" ""
  umount "$SPOOL"
done

step "nor is one that hangs waited for, and the run arrives when it recovers"
need_command bindfs
new_spool
real=$SPOOL
new_spool
bindfs -f "$real" "$SPOOL" &
server=$!
trap 'kill -CONT $server; umount -l "$SPOOL"; wait $server; rm -rf "$SCRATCH"' EXIT
until mountpoint -q "$SPOOL"; do
  kill -0 $server || skip "FUSE cannot be mounted here"
  sleep 0.02
done
kill -STOP $server
SECONDS=0
job alice %u/%j.db ending none 1.2
((SECONDS < 12)) || fail "the job took $SECONDS s"
kill -CONT $server
timeout 60 sh -c "until [ -f $real/alice/7.db ] && [ ! -e $real/alice/7.db.parts ]; do sleep 0.05; done"
report_json "$real/alice/7.db"
expect_json "$JSON" '.run.state == "finished"'
