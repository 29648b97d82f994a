#!/usr/bin/env bash
# The pages of `plan` and `compare`.
# shellcheck source=tests/browser/lib.sh
source "$(dirname "$0")/lib.sh"

# both STATUS NAME ARGUMENT...: writes NAME.html and NAME.json.
both() {
  local format
  for format in html json; do
    expect_status "$1" rankscope "${@:3}" --format $format -o "$2.$format"
  done
}

# scenario MASTER_MEMORY
scenario() {
  cat <<EOF
name: "</script><b>what if"
hosts:
  - {name: "node[1-3]", slots: 8, memory: 16GB}
task:
  master: {memory: $1}
  worker: {memory: 4GB}
model: neutral
EOF
}

scenario 6GB >granted.yaml
scenario 20GB >refused.yaml
both 0 granted plan granted.yaml
both 1 refused plan refused.yaml

make_run --ranks 8 --badly-bound --seconds 120 before.db
make_run --ranks 8 --seconds 60 after.db
make_run --ranks 16 --seconds 40 wider.db
both 0 fixed compare before.db after.db
both 0 scaled compare after.db wider.db

browse plan_and_compare
