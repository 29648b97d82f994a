# shellcheck shell=bash
# Sourced by every shell test: paths, an empty working directory, and checks that end the test.
set -euo pipefail
shopt -s inherit_errexit # a failure inside $(...) ends it

SOURCE=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
BUILD=$(cd "${BUILD:-$SOURCE/build}" && pwd)
export SOURCE BUILD COLLECTOR=$BUILD/lib/libcollect.so PATH=$BUILD/bin:$PATH

SCRATCH=$(mktemp -d)
trap 'rm -rf "$SCRATCH"' EXIT
cd "$SCRATCH"

fail() {
  echo "FAIL: $*" >&2
  exit 1
}

skip() {
  echo "SKIP: $*"
  exit 77
}

# step TITLE: names what follows, and gives it an empty directory.
step() {
  echo "== $*"
  cd "$(mktemp -d -p "$SCRATCH")"
}

# expect_status STATUS COMMAND...: leaves the output in $OUT and $ERR.
OUT=$SCRATCH/stdout ERR=$SCRATCH/stderr
expect_status() {
  local want=$1 got=0
  shift
  "$@" >"$OUT" 2>"$ERR" || got=$?
  [[ $got == "$want" ]] || fail "status $got, not $want: $*"$'\n'"$(tail -n 20 "$OUT" "$ERR")"
}

# expect_text FILE REGEX
expect_text() {
  grep -Eq -- "$2" "$1" || fail "no /$2/ in:"$'\n'"$(head -n 100 "$1")"
}

# expect_no_text FILE REGEX: a missing file or a bad pattern fails too.
expect_no_text() {
  local status=0
  grep -E -- "$2" "$1" || status=$?
  ((status == 1)) || fail "/$2/ is in $1, or could not be looked for"
}

# expect_equal GOT WANT
expect_equal() {
  [[ $1 == "$2" ]] || fail "line ${BASH_LINENO[0]}: got '$1', not '$2'"
}

# expect_json FILE FILTER: the jq filter must give true. It may use near(WANT; WITHIN). Its all() is
# false for an empty list, which would otherwise pass any check.
expect_json() {
  # shellcheck disable=SC2016
  local near='def near($want; $within): type == "number" and (. - $want | fabs) <= $within;'
  local all='def all(items; test): [items | test] | length > 0 and (map(not) | any | not); def all(test): all(.[]; test); def all: all(.);'
  local answer
  answer=$(jq "$near $all $2" "$1") || fail "jq failed on $1: $2"
  [[ $answer == true ]] || fail "not true: $2"$'\n'"$(jq -c . "$1" | head -c 6000)"
}
