# shellcheck shell=bash
# Sourced by the tests of sampling, in place of launch.sh. Root may sample whatever the kernel's setting, so
# their jobs run as another user.
# shellcheck source=tests/support/launch.sh
source "$(dirname "${BASH_SOURCE[0]}")/launch.sh"
need_command mpicc.mpich mpirun.mpich setpriv
(($(cat /proc/sys/kernel/perf_event_paranoid 2>/dev/null || echo 3) <= 2)) || skip "this kernel lets no user sample"

export HOT=$SOURCE/tests/programs/hot
chmod 755 "$SCRATCH"
mkdir "$SCRATCH/lib"
cp -r "$COLLECTOR" "$BUILD/lib/rankscope" "$SCRATCH/lib"
mpicc.mpich -O2 -g -fopenmp -fPIE -pie -D_GNU_SOURCE -I"$SOURCE" "$HOT/main.c" -o "$SCRATCH/app"

# sampled STATUS RANKS COMMAND...: records run.db here, and leaves `rankscope code` of it in $JSON. Its member
# `own` lists what each rank printed.
sampled() {
  local status=$1 ranks=$2 as_user=()
  shift 2
  ((EUID != 0)) || as_user=(setpriv --reuid nobody --regid nogroup --clear-groups)
  chmod 777 .
  expect_status "$status" timeout -k 5 120 "${as_user[@]}" mpirun.mpich -n "$ranks" \
    -genv LD_PRELOAD "$SCRATCH/lib/libcollect.so" -genv RANKSCOPE_OUTPUT run.db "$@"
  expect_no_text "$ERR" '^rankscope: '
  rankscope code run.db --format json |
    jq --slurpfile own <(grep '^{' "$OUT") '.own = ($own | sort_by(.rank))' >"$JSON"
}

# expect_code FILTER: as expect_json, with fn(NAME) and time(NAME), which is 0 for a function that is not listed.
expect_code() {
  # shellcheck disable=SC2016
  expect_json "$JSON" 'def fn($name): [.functions[] | select(.name == $name)][0]; def time($name): fn($name).mean_s // 0;'"$1"
}

# line_of FILE TEXT: the last line that has it.
line_of() {
  grep -nF -- "$2" "$1" | tail -n 1 | cut -d: -f1
}
