#!/usr/bin/env bash
# Cgroup version 2, and NFS.
# shellcheck source=tests/emulated/guest.sh
source "$(dirname "$0")/guest.sh"
build_samples openmpi imbalance ring
build_samples mpich imbalance ring

bash "$SOURCE/tests/system/test_cgroup.sh"
bash "$SOURCE/tests/emulated/nfs.sh" 3
bash "$SOURCE/tests/emulated/nfs.sh" 4.2
