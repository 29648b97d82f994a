#!/usr/bin/env bash
# A report, a comparison and a plan in Firefox.
# shellcheck source=tests/browser/lib.sh
source "$(dirname "$0")/lib.sh"

firefox=$(command -v "${FIREFOX:-firefox-esr}") || skip "no firefox-esr on PATH, and FIREFOX names no other"
# shellcheck source=tests/browser/make_pages.sh
source "$SOURCE/tests/browser/make_pages.sh"

timeout -k 10 600 node "$SOURCE/tests/browser/firefox.js" "$firefox"
