#!/usr/bin/env bash
# Damaged inputs get a result or a message: never a crash, a hang, broken JSON or a control character.
# It finds most in a build with -DRANKSCOPE_SANITIZE=ON. To search for longer:
#
#   BUILD=build-sanitize FUZZ_SEED=1000 FUZZ_ROUNDS=500 tests/commands/test_fuzz.sh
#
# FUZZ_TARGETS picks some of: import scenario bytes sql. The input that failed is kept in the build directory.
# FUZZ_RUNS names a directory of recorded runs to damage, in place of generated ones.
# shellcheck source=tests/support/lib.sh
source "$(dirname "$0")/../support/lib.sh"

export ASAN_OPTIONS=exitcode=70 UBSAN_OPTIONS=exitcode=70:print_stacktrace=1
STEPS=60

found() {
  local kept=$BUILD/fuzz-$target-$seed
  cp "$1" "$kept"
  fail "$2, on $kept (FUZZ_TARGETS=$target FUZZ_SEED=$seed)"$'\n'"$(head -n 30 "$ERR")"
}

# try FILE ARGUMENTS...
try() {
  local file=$1 status=0
  shift
  timeout -k 5 60 rankscope "$@" >"$OUT" 2>"$ERR" || status=$?
  ((status <= 2)) || found "$file" "status $status from rankscope $*"
  ((status != 2)) || grep -q "^rankscope: " "$ERR" || found "$file" "no message from rankscope $*"
  if [[ $* =~ --format\ (json|trace) ]]; then
    jq empty "$OUT" || found "$file" "broken JSON from rankscope $*"
  fi
  ! LC_ALL=C grep -q $'\033' "$OUT" "$ERR" || found "$file" "an escape character from rankscope $*"
  if [[ $target == sql && $* != *html* ]]; then # no text that it plants has these words
    ! grep -Ew -- 'nan|-inf|-922337203685477[0-9]+' "$OUT" >"$ERR" || found "$file" "a broken number from rankscope $*"
  fi
}

# The formats, and the CSV tables, that a command's help lists.
choices() {
  rankscope "$1" --help | sed -nE "/^Flags:/,\$ s/^ +--$2 ([^ ]+).*/\\1/p" | tr '|' ' '
}

VIEWS=()
for command in report topology balance code status placement resources export; do
  all=$(rankscope "$command" --help | grep -c -- '^ *--all ' || true)
  for format in $(choices "$command" format); do VIEWS+=("$command --format $format"); done
  for table in $(choices "$command" table); do VIEWS+=("$command --format csv --table $table"); done
  ((all == 0)) || VIEWS+=("$command --all")
done
((${#VIEWS[@]} > 20)) || fail "the help texts gave only these views: ${VIEWS[*]}"
VIEWS+=("resources --emit-scenario")

try_run() {
  for view in "${VIEWS[@]}"; do
    # shellcheck disable=SC2086
    try "$1" $view "$2"
  done
  for format in text json html; do try "$1" compare --all --format $format "$SCRATCH/plain.db" "$2"; done
  try "$1" merge "$2" -o merged.db
}

make_run() {
  "$BUILD/tests/make_run" "$@" >/dev/null
}
make_run --ranks 4 --nodes 2 plain.db
make_run --ranks 6 --nodes 3 --threads 2 --slow 1 --samples --sites --counters --slurm --cyclic hybrid.db
make_run --ranks 4 --nodes 2 --hung --missing 2 hung.db
make_run --ranks 4 --nodes 1 --threads 2 --badly-bound crowded.db
RUNS=("$SCRATCH"/{hybrid,hung,crowded,plain}.db) TEXTS=("$SOURCE"/tests/data/import/*)
[[ ! ${FUZZ_RUNS:-} ]] || RUNS=("$FUZZ_RUNS"/*.db)
mapfile -t SCENARIOS < <(grep -l '^hosts:' "$SOURCE"/samples/scenarios/*.yaml)

damage() {
  shift $((seed % $#))
  tee input.try <"$1" >input
  timeout -k 5 300 "$BUILD/tests/fuzz" "$target" "$seed" $STEPS input >"$OUT" 2>"$ERR" || found input.try "the reader failed"
  expect_no_text "$OUT" "(^| )0 (accepted|refused)" # then the damage, or the reader, did nothing
}

first=${FUZZ_SEED:-0}
for seed in $(seq "$first" $((first + ${FUZZ_ROUNDS:-3} - 1))); do
  for target in ${FUZZ_TARGETS:-import scenario bytes sql}; do
    step "$target, seed $seed"
    case $target in
    import)
      damage "${TEXTS[@]}"
      try input import input -o imported.db
      try_run input imported.db
      ;;
    scenario)
      damage "${SCENARIOS[@]}"
      for format in $(choices plan format); do try input plan input --format "$format"; done
      ;;
    *)
      damage "${RUNS[@]}"
      try_run input input
      ;;
    esac
    rm -r "$PWD"
  done
done
