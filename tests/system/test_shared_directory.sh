#!/usr/bin/env bash
# File systems that map owners, other users, and readers that cannot see the job's pids. Staging these needs root.
[[ ${OWN_MOUNTS:-} ]] || ! unshare --mount true 2>/dev/null || OWN_MOUNTS=1 exec unshare --mount bash "$0"
# shellcheck source=tests/support/launch.sh
source "$(dirname "$0")/../support/launch.sh"
need_command mpirun.mpich setpriv faketime
need_cluster
export RANKSCOPE_OUTPUT=run.db
ring=$SAMPLES/mpich/ring ending=$(program mpich ending)
chmod 755 "$SCRATCH"
cp "$BUILD/bin/rankscope" "$SCRATCH"

as_nobody() {
  setpriv --reuid nobody --regid nogroup --clear-groups "$@"
}

# Every name here, with the inode of each directory and finished run.
snapshot() {
  find . -mindepth 1 ! -name '*.tmp' ! -path '*.parts/*/*' -printf '%p %i\n' -o -name '*.db' -print | sort
}

step "a stopped job is left alone by readers in another pid namespace, with any clock, and by other users"
chmod 1777 .
timeout -k 5 60 mpirun.mpich -n 2 -genv LD_PRELOAD "$COLLECTOR" "$ending" none 4 >/dev/null &
job=$!
until report_json run.db 2>/dev/null && [[ $(jq '[.ranks[].pid] | length' "$JSON") == 2 ]]; do
  kill -0 $job || fail "the running job was never seen"
  sleep 0.1
done
elsewhere=(unshare --pid --fork --mount-proc)
for skew in -3600 +3 +3600; do
  "${elsewhere[@]}" env NO_FAKE_STAT=1 faketime -f $skew rankscope report run.db --format json >"$JSON"
  expect_json "$JSON" '.run.state == "running"'
done
mapfile -t pids < <(jq '.ranks[].pid' "$JSON")
before=$(snapshot)
kill -STOP "${pids[@]}"
trap 'kill -CONT "${pids[@]}" 2>/dev/null || true; rm -rf "$SCRATCH"' EXIT
sleep 3.5
for skew in +0 +3600; do
  expect_status 0 "${elsewhere[@]}" env NO_FAKE_STAT=1 faketime -f $skew rankscope status run.db
done
expect_status 2 as_nobody "$SCRATCH/rankscope" status run.db
expect_text "$ERR" "Permission denied"
expect_equal "$(snapshot)" "$before"
kill -CONT "${pids[@]}"
wait $job
expect_one_run
report_json run.db
expect_json "$JSON" '.run.state == "finished"'

step "a reader does not make a private run out of another user's parts"
"$BUILD/tests/make_run" --parts run.db
chown -R nobody run.db.parts
expect_status 0 rankscope status run.db
expect_equal "$(ls -A)" run.db.parts

step "a link in place of the directory of parts is not followed"
mkdir target
ln -s target run.db.parts
expect_status 0 launch mpich 2 "$ring"
expect_one_line "cannot write in"
expect_equal "$(ls -A target)" ""

need_command bindfs
# The second is what NFS does to root: files that we make are nobody's, and all others keep their owners.
for mapping in --force-user=daemon --create-for-user=nobody; do
  step "bindfs $mapping"
  mkdir real mapped
  mapped=$PWD/mapped
  bindfs $mapping real mapped || skip "FUSE cannot be mounted here"
  trap 'cd /; umount -l "$mapped" 2>/dev/null || true; rm -rf "$SCRATCH"' EXIT
  cd mapped
  for ranks in 2 3; do
    expect_status 0 launch mpich $ranks "$ring"
    expect_no_text "$ERR" "^rankscope"
  done
  expect_equal "$(echo .[!.]* *)" ".[!.]* run.1.db run.db"
  report_json run.db
  expect_json "$JSON" '.run.state == "finished" and .run.ranks == 3'
  if [[ $mapping == --create* ]]; then
    install -d -o daemon -m 777 ../real/planted.db.parts
    RANKSCOPE_OUTPUT=planted.db expect_status 0 launch mpich 2 "$ring"
    expect_one_line "another user"
    expect_equal "$(ls -A planted.db.parts)" ""
  fi
  cd ..
  umount -l mapped
done
