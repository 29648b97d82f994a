#!/usr/bin/env bash
# Real limits from the kernel: a cpuset, a memory limit and a CPU quota, in groups below the test's own.
# shellcheck source=tests/support/launch.sh
source "$(dirname "$0")/../support/launch.sh"
need_command mpirun.mpich
need_cores 2

groups=()
trap 'rmdir "${groups[@]}" 2>/dev/null || true; rm -rf "$SCRATCH"' EXIT

# new_group CONTROLLER FILE=VALUE...: its path is left in $group.
new_group() {
  local controller=$1 setting
  shift
  group=/sys/fs/cgroup/$controller$(sed -nE "s/^[0-9]+:([^:]*,)?$controller(,[^:]*)?://p" /proc/self/cgroup)/rankscope-test-$$
  [[ -f /sys/fs/cgroup/$controller/tasks ]] || skip "needs cgroup version 1; version 2 is covered by unit.recorder"
  mkdir "$group" || skip "cannot make a cgroup"
  groups+=("$group")
  for setting in "$@"; do
    echo "${setting#*=}" >"$group/${setting%%=*}"
  done
}

# in_group ARGS...: runs a job in $group, and leaves its report in $JSON.
in_group() {
  (
    echo $BASHPID >"$group/cgroup.procs"
    launch mpich "$@"
  ) >"$OUT" 2>&1 || true
  report_json
}

step "a quota of half a CPU"
new_group cpu cpu.cfs_period_us=100000 cpu.cfs_quota_us=50000
in_group 2 "$SAMPLES/mpich/imbalance" 2 even
expect_json "$JSON" '.nodes[0].granted_cpus == 0.5 and any(.findings[]; .id == "cpu-quota" and .severity != "note")'

step "a cpuset of one CPU"
cpu=$(sed -nE 's/^Cpus_allowed_list:\s*([0-9]+).*/\1/p' /proc/self/status)
new_group cpuset "cpuset.cpus=$cpu" "cpuset.mems=$(sed -nE 's/^Mems_allowed_list:\s*//p' /proc/self/status)"
in_group 1 "$SAMPLES/mpich/ring"
expect_json "$JSON" '.nodes[0].granted_cpus == 1'

step "a leak, until the kernel kills the rank"
new_group memory memory.limit_in_bytes=$((128 << 20)) memory.swappiness=0
in_group 2 "$(program mpich ending)" leak 0.1
expect_json "$JSON" '.run.state == "incomplete" and .nodes[0].granted_memory_bytes == 134217728'
expect_json "$JSON" '.status.memory.climbing and any(.findings[]; .id == "memory-near-limit" and .severity == "critical")'
