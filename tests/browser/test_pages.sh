#!/usr/bin/env bash
# Every page in Chromium. SLOW_TESTS=1 puts all of them under every guard at every width.
# shellcheck source=tests/browser/lib.sh
source "$(dirname "$0")/lib.sh"
# shellcheck source=tests/browser/make_pages.sh
source "$SOURCE/tests/browser/make_pages.sh"
make_run --ranks 20000 --slow 12345 large.db
pages large

browse cases/{guarded,unusual,search,figures,controls,links,keyboard,code,plan_and_compare,summary}
