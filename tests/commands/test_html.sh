#!/usr/bin/env bash
# The HTML report as a file. tests/browser checks what it draws.
# shellcheck source=tests/support/lib.sh
source "$(dirname "$0")/../support/lib.sh"

# page OPTION...: makes a run, and leaves its page in page.html and the embedded data in data.json.
page() {
  "$BUILD/tests/make_run" "$@" run.db
  expect_status 0 rankscope report run.db --format html -o page.html
  sed -n 's/.*<script type="application\/json" id="data">//p' page.html >data.json
}

step "the page names nothing outside itself"
page --ranks 4 --slow 2
expect_text page.html "Content-Security-Policy"
expect_no_text page.html "src=|@import|^import |url\(|href=\"[^d]"
expect_json data.json '.charts | .ranks == 4 and .timeline.band == 1'

step "its policy admits just its own script and style"
page --ranks 4
html=$(<page.html)
for element in 'script type="module"' style; do
  text=${html#*<"$element">}
  digest=$(printf %s "${text%%</"${element%% *}">*}" | sha256sum | cut -c 1-64 | tr a-f A-F | basenc --base16 -d | base64)
  [[ $html == *"${element%% *}-src 'sha256-$digest';"* ]] || fail "the policy lacks the digest of <$element>"
done

step "a packed column holds changes from the row above"
page --ranks 4 --missing 2
# shellcheck disable=SC2016
expect_json data.json '.charts.processes | (.names | length) as $width
  | .names[0] == "rank" and [.cells[range(3) * $width]] == [0, 2, 4]'

step "hostile text cannot end the script, and is valid UTF-8"
page --ranks 4 --nodes 2 --hostile --hung --counters --threads 2
expect_no_text data.json '<'
expect_equal "$(grep -c '</script>' page.html)" 2
iconv -f UTF-8 -t UTF-8 page.html >/dev/null || fail "invalid UTF-8"
expect_json data.json 'first(.blocks[].figures[]? | select(.label == "Run command")).text | startswith("</script><img")'

step "a large run joins ranks in bands and keeps the slow one"
page --ranks 9000 --slow 8999
expect_json data.json '.charts.timeline | .band == 2 and (.useful_percent | length) == 4500 * .steps'
expect_json data.json '.charts.timeline | .useful_percent[4499 * .steps + 5] > 85 and .useful_percent[5] < 70'
