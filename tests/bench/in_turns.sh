# shellcheck shell=bash
# Sourced by benchmarks that compare two long jobs to within a fraction of a percent, after launch.sh.
#
# A machine's speed drifts from second to second. So both jobs are started at once, each in a cgroup of its own, and
# are frozen in turns. Whatever a job starts, the monitor too, runs only in its turns.

TURN_S=0.05

# start_frozen GROUP FUNCTION: in a copy of this directory. It leaves the time of its end in $SCRATCH.
start_frozen() {
  local copy
  copy=$(mktemp -d -p "$SCRATCH")
  cp -r . "$copy"
  mkdir "$1"
  echo 1 >"$1/cgroup.freeze"
  (
    cd "$copy" && echo "$BASHPID" >"$1/cgroup.procs"
    TIME_LIMIT=600 "$2" >out 2>&1 || tail out >"$SCRATCH/failed"
    echo "${EPOCHREALTIME/[.,]/}" >"$SCRATCH/${1##*/}"
  ) &
}

# one_round A B: prints the microseconds that each of the two functions took.
one_round() {
  local parent side began ended left=(0 1) took=(0 0) groups
  parent=$(findmnt -nt cgroup2 -o TARGET)$(sed -n 's/^0:://p' /proc/self/cgroup)
  groups=("$parent/turns-$BASHPID-0" "$parent/turns-$BASHPID-1")
  start_frozen "${groups[0]}" "$1"
  start_frozen "${groups[1]}" "$2"
  while ((${#left[@]})); do
    for side in "${left[@]}"; do
      began=${EPOCHREALTIME/[.,]/}
      echo 0 >"${groups[side]}/cgroup.freeze"
      read -rt $TURN_S -u "$NEVER" || true
      echo 1 >"${groups[side]}/cgroup.freeze"
      ended=${EPOCHREALTIME/[.,]/}
      if [[ -s $SCRATCH/${groups[side]##*/} ]]; then
        echo 0 >"${groups[side]}/cgroup.freeze"
        read -r ended <"$SCRATCH/${groups[side]##*/}"
        unset "left[side]"
      fi
      took[side]=$((took[side] + ended - began))
    done
  done
  wait
  rmdir "${groups[@]}"
  rm "$SCRATCH"/turns-*
  [[ ! -e $SCRATCH/failed ]] || fail "$(<"$SCRATCH/failed")"
  echo "${took[@]}"
}

# in_turns ROUNDS A B: prints the mean of B / A, with twice its standard error.
in_turns() {
  local round
  if ((EUID != 0)) || ! findmnt -t cgroup2 >/dev/null; then
    echo "unknown, as freezing jobs needs root and cgroup version 2"
    return
  fi
  [[ -p $SCRATCH/never ]] || mkfifo "$SCRATCH/never"
  exec {NEVER}<>"$SCRATCH/never" # reading it is a sleep that starts no process
  for ((round = 0; round < $1; round++)); do
    if ((round % 2)); then one_round "$2" "$3"; else one_round "$3" "$2" | awk '{ print $2, $1 }'; fi
  done | awk '{ ratio = $2 / $1; sum += ratio; squares += ratio * ratio; base += $1 }
    END { printf "%.4f +- %.4f, in %d rounds of %.1f s\n", sum / NR, 2 * sqrt((squares - sum * sum / NR) / (NR - 1) / NR), NR, base / NR / 1e6 }'
}
