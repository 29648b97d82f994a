# shellcheck shell=bash
# Sourced by the browser tests: skips without a browser, and runs their JavaScript.
# shellcheck source=tests/support/lib.sh
source "$(dirname "${BASH_SOURCE[0]}")/../support/lib.sh"
PATH=$BUILD/tests:$PATH

command -v "${CHROMIUM:-chromium}" >/dev/null || skip "no chromium on PATH, and CHROMIUM names none"
command -v node >/dev/null || skip "Node.js is not installed"
[[ -d $SOURCE/node_modules/playwright-core && -d $SOURCE/node_modules/axe-core ]] || skip "the test tools are missing: run 'npm ci'"

# pages NAME...: writes NAME.html and NAME.json for each NAME.db.
pages() {
  local name
  for name; do
    rankscope report "$name.db" --format html -o "$name.html"
    rankscope report "$name.db" --format json -o "$name.json"
  done
}

# browse NAME...: runs tests/browser/NAME.js on the pages in the working directory. ONLY=REGEX picks tests by title.
browse() {
  timeout -k 10 850 node "$SOURCE/tests/browser/main.js" "$@"
}
