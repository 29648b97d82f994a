#!/usr/bin/env bash
# Real limits from the kernel: a cpuset, a memory limit and a CPU quota, in groups below the test's own.
# shellcheck source=tests/support/launch.sh
source "$(dirname "$0")/../support/launch.sh"
need_command mpirun.mpich
need_cores 2

groups=()
trap 'rmdir "${groups[@]}" 2>/dev/null || true; rm -rf "$SCRATCH"' EXIT

[[ -f /sys/fs/cgroup/cgroup.controllers ]] && version=2 || version=1
quota=([1]=cpu.cfs_quota_us=50000 [2]=cpu.max=50000)
limit=([1]=memory.limit_in_bytes [2]=memory.max)
no_swap=([1]=memory.swappiness=0 [2]=memory.swap.max=0)

# new_group CONTROLLER FILE=VALUE...: its path is left in $group.
new_group() {
  local controller=$1 setting
  shift
  if ((version == 1)); then
    group=/sys/fs/cgroup/$controller$(sed -nE "s/^[0-9]+:([^:]*,)?$controller(,[^:]*)?://p" /proc/self/cgroup)
    [[ -f /sys/fs/cgroup/$controller/tasks ]] || skip "the $controller cgroup is not mounted"
  else
    group=/sys/fs/cgroup$(sed -n 's/^0:://p' /proc/self/cgroup)
    grep -qw "$controller" "$group/cgroup.subtree_control" || skip "this cgroup does not hand $controller on to its children"
  fi
  group+=/rankscope-test-$controller-$$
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
new_group cpu "${quota[version]}" # of the default period, 100 ms
in_group 2 "$SAMPLES/mpich/imbalance" 2 even
expect_json "$JSON" '.nodes[0].granted_cpus == 0.5 and any(.findings[]; .id == "cpu-quota" and .severity != "note")'

step "a cpuset of one CPU"
cpu=$(sed -nE 's/^Cpus_allowed_list:\s*([0-9]+).*/\1/p' /proc/self/status)
new_group cpuset "cpuset.cpus=$cpu" "cpuset.mems=$(sed -nE 's/^Mems_allowed_list:\s*//p' /proc/self/status)"
in_group 1 "$SAMPLES/mpich/ring"
expect_json "$JSON" '.nodes[0].granted_cpus == 1'

step "a leak, until the kernel kills the rank"
new_group memory "${limit[version]}=$((128 << 20))" "${no_swap[version]}"
in_group 2 "$(program mpich ending)" leak 0.1 1
expect_json "$JSON" '.run.state == "incomplete" and .nodes[0].granted_memory_bytes == 134217728'
expect_json "$JSON" '.run.ending | .cause == "out-of-memory" and .rank == 1'
expect_json "$JSON" '.status.memory.climbing and (.findings[0].fix | test("leak.*Raise the cgroup"))'
