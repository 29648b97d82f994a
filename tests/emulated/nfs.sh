#!/usr/bin/env bash
# Runs on NFS, where every host is a client with caches of its own. It starts a server, so it is for a throwaway machine.
#   nfs.sh 3|4.2
[[ -f /command ]] || { echo "$0 is for the guest of tests/emulated/run" >&2 && exit 2; }
[[ ${MINICLUSTER_DIR:-} ]] || exec "$(dirname "$0")/../support/minicluster" 3 bash "$0" "$@"
# shellcheck source=tests/support/launch.sh
source "$(dirname "$0")/../support/launch.sh"
unset OMPI_MCA_oob_tcp_if_include
export OMPI_MCA_btl=self,vader,tcp
trap - EXIT

server=$SCRATCH/server shared=$SCRATCH/shared
mkdir "$server" "$shared"
mount -t tmpfs tmpfs "$server"
mount -t nfsd nfsd /proc/fs/nfsd
mount -t tmpfs tmpfs /run
rpcbind -w
exportfs -o rw,fsid=0,no_root_squash,no_subtree_check "10.77.0.0/24:$server"
rpc.mountd
rpc.nfsd --grace-time 10 --lease-time 10 4
[[ $1 == 3 ]] && remote=(-o "vers=3,nolock" "head:$server") || remote=(-o "vers=$1" head:/)
mount -t nfs "${remote[@]}" "$shared"
for host in node1 node2 node3; do
  "$MINICLUSTER_DIR/enter" $host mount -t nfs "${remote[@]}" "$shared"
done

# nfs_step TITLE: as step, in the shared directory.
nfs_step() {
  echo "== NFS $version: $*"
  cd "$(mktemp -d -p "$shared")"
}

# expect_files NAME...: all that the server has in this directory.
expect_files() {
  expect_equal "$(cd "$server/${PWD##*/}" && find . -mindepth 1 -printf '%P\n' | sort | xargs)" "$*"
}

version=$1
mpirun=(timeout -k 5 120 mpirun.openmpi --bind-to none --host "node1:2,node2,node3")
preload=(-x "LD_PRELOAD=$COLLECTOR" -x RANKSCOPE_OUTPUT=run.db)
ending=$(program openmpi ending)

nfs_step "one name for successive jobs, read on a host that ran none of them"
for ranks in 4 3 2; do
  expect_status 0 "${mpirun[@]}" "${preload[@]}" -n $ranks "$SAMPLES/openmpi/ring"
  report_json run.db
  expect_json "$JSON" ".run.state == \"finished\" and .run.ranks == $ranks"
done
expect_files run.1.db run.2.db run.db

nfs_step "rankscope run"
for ranks in 4 3; do
  expect_status 0 rankscope run -o run.db -- "${mpirun[@]:4}" -n $ranks "$SAMPLES/openmpi/ring"
  expect_text "$ERR" "ring: $ranks ranks"
done
expect_files run.1.db run.db

nfs_step "a reader that asks all the time"
"${mpirun[@]}" "${preload[@]}" "$SAMPLES/openmpi/imbalance" 15 sleep >/dev/null &
job=$!
until rankscope status run.db >/dev/null 2>&1; do
  kill -0 $job || fail "the running job was never seen"
done
while kill -0 $job 2>/dev/null; do
  expect_status 0 rankscope status run.db
  expect_no_text "$ERR" .
  expect_no_text "$OUT" incomplete
done
wait $job
report_json run.db
expect_json "$JSON" '.run.state == "finished" and .run.ranks == 4'
expect_files run.db

nfs_step "a part that is replaced while it is read"
"$BUILD/tests/make_run" --ranks 200 --parts "$server/${PWD##*/}/run.db"
parts=("$server/${PWD##*/}"/run.db.parts/*/*.db)
while cp "${parts[0]}" "${parts[0]}.tmp" && mv "${parts[0]}.tmp" "${parts[0]}"; do sleep 0.4; done &
for _ in {1..40}; do
  expect_status 0 rankscope status run.db.parts/*/ --format csv
  expect_no_text "$ERR" .
  expect_equal "$(wc -l <"$OUT")" 201
done
kill $!

nfs_step "a kill"
"${mpirun[@]}" "${preload[@]}" "$ending" kill 3 >/dev/null 2>&1 || true
report_json run.db
expect_json "$JSON" '.run.state == "incomplete" and (.ranks | length) == 4 and .run.elapsed_s >= 2'
expect_files run.db

nfs_step "root squash"
chmod 777 .
exportfs -o rw,fsid=0,root_squash,no_subtree_check "10.77.0.0/24:$server"
exportfs -f
for ranks in 4 3; do
  expect_status 0 "${mpirun[@]}" "${preload[@]}" -n $ranks "$SAMPLES/openmpi/ring"
  expect_no_text "$ERR" "^rankscope"
done
expect_files run.1.db run.db
expect_equal "$(stat -c %U run.db)" nobody
