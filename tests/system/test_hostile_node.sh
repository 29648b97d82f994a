#!/usr/bin/env bash
# The job goes on when another user holds our directory, or a file system is full. Staging these needs root.
# shellcheck source=tests/support/launch.sh
source "$(dirname "$0")/../support/launch.sh"
need_command mpirun.openmpi
need_cluster
ring=$SAMPLES/openmpi/ring

step "a directory of parts that another user made"
install -d -o nobody -m 777 run.db.parts
RANKSCOPE_OUTPUT=run.db expect_status 0 launch openmpi 2 "$ring"
expect_one_line "another user"
expect_equal "$(ls -A run.db.parts)" ""

step "a full directory, and a full /dev/shm"
mkdir full
cat >job <<EOF
mount -t tmpfs -o size=4k tmpfs full && mount -t tmpfs -o size=4k tmpfs /dev/shm && echo x >/dev/shm/x || exit
export OMPI_MCA_btl=self,tcp OMPI_MCA_btl_tcp_if_include=lo
RANKSCOPE_OUTPUT=full/run.db mpirun.openmpi --oversubscribe -n 4 -x LD_PRELOAD=$COLLECTOR $ring || exit
mpirun.openmpi --oversubscribe -n 4 -x LD_PRELOAD=$COLLECTOR $ring && find full /dev/shm -mindepth 1
EOF
expect_status 0 unshare --mount sh job
expect_one_line "No space left"
expect_equal "$(cat "$OUT")" /dev/shm/x
report_json
expect_json "$JSON" '.run.state == "finished"'
