#!/usr/bin/env bash
# The man page and the completion know every command, flag and format that --help does, and no other.
# The pages of the manual fit together.
# shellcheck source=tests/support/lib.sh
source "$(dirname "$0")/../support/lib.sh"
# shellcheck source=packaging/completion.bash
source "$SOURCE/packaging/completion.bash"

# completions WORD...: what is offered for the last word.
completions() {
  COMP_WORDS=(rankscope "$@") COMP_CWORD=$#
  _rankscope rankscope "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}" || true
  printf '%s\n' "${COMPREPLY[@]}" | sort | xargs
}

help_flags() {
  rankscope "$@" --help | sed -n '/^Flags:/,$p' | cut -c 7- | grep -oE '^--[a-z-]+' | sort | xargs
}

sed 's/\\-/-/g' "$BUILD/packaging/rankscope.1" >page

# page_part TITLE: the part of the page under that heading.
page_part() {
  awk -v title="$1" '/^\.S[HS] / { inside = $2 == title } inside' page
}

page_flags() {
  grep -A 1 '^\.TP' | grep -oE -- '--[a-z-]+' || true
}

COMMANDS=$(find "$SOURCE/cli/commands" -name '*.c' -printf '%f\n' | sed 's/\.c$//' | sort | xargs)
expect_equal "$(completions '')" "$COMMANDS"
expect_equal "$(awk '/^\.SS/ { print $2 }' page | sort | xargs)" "$COMMANDS"
expect_equal "$(completions -)" "$(help_flags)"
expect_equal "$(page_part OPTIONS | page_flags | grep -Ev 'output|format' | sort | xargs)" "$(help_flags)"

for command in $COMMANDS; do
  echo "== $command"
  flags=$(help_flags "$command")
  formats=$(rankscope "$command" --help | sed -nE '/^Flags:/,$ s/^ +--format ([^ ]+).*/\1/p')
  expect_equal "$(completions "$command" --)" "$flags"
  expect_equal "$(completions "$command" --format '')" "$(tr '|' '\n' <<<"$formats" | sort | xargs)"
  expect_equal "$({ page_part "$command" | page_flags && printf '%s\n' --help --output ${formats:+--format}; } | sort | xargs)" "$flags"
  expect_equal "$(page_part "$command" | sed -nE '/^Formats: / { s/^Formats: |\.//g; s/, /|/g; p; }')" "$formats"
done

expect_equal "$(completions export --format = x)" xml
expect_equal "$(completions report -o '')" ""
expect_equal "$(completions run -- mpirun --h)" ""

step "the manual's links lead somewhere, and its index lists every page"
# anchors PAGE: as GitHub makes them of its headings.
anchors() {
  sed -nE '/^#+ /{ s/^#+ //; s/[^A-Za-z0-9 _-]//g; s/ /-/g; s/.*/\L&/p; }' "$1"
}
for page in "$SOURCE"/README.md "$SOURCE"/docs/*.md; do
  [[ $page == */README.md ]] || expect_text "$SOURCE/docs/README.md" "\(${page##*/}\)"
  while IFS='#' read -r file anchor; do
    target=${page%/*}/${file:-${page##*/}}
    [[ -e $target ]] || fail "$page: there is no $file"
    [[ -z $anchor ]] || grep -qx -- "$anchor" <(anchors "$target") || fail "$page: there is no $file#$anchor"
  done < <(grep -oP '\]\(\K(?!https?:)[^)]+' "$page")
done
