#!/usr/bin/env bash
# The summary's page: its figures, and the way from a user to a job and its note.
# shellcheck source=tests/browser/lib.sh
source "$(dirname "$0")/lib.sh"

# page NAME ARGUMENT...
page() {
  rankscope summary "${@:2}" --no-cache -o "$1.html"
  rankscope summary "${@:2}" --no-cache --notes -o "$1.json"
}

make_spool spool 36
make_spool hostile 6 2 hostile
mkdir empty
echo >spool/text.db
page users spool
page ana spool --user ana
page hostile hostile
page empty empty
browse summary
