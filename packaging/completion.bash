# shellcheck shell=bash
# Completion for rankscope. Commands, flags and their choices come from its --help, so they cannot go stale.

_rankscope_offer() {
  mapfile -t COMPREPLY < <(compgen -W "$1" -- "$2")
}

# The flags of a help text, a line each: "-o --output FILE", "--format text|json", "--all".
_rankscope_flags() {
  "$@" --help 2>/dev/null | sed -nE '/^Flags:/,$ s/^  (-[a-z]|  ),? +(--[a-z-]+( [^ ]+)?).*/\1 \2/p'
}

_rankscope() {
  local program=${1/#\~/$HOME} word=$2 before=$3 flags argument i
  COMPREPLY=()

  if ((COMP_CWORD == 1)); then
    if [[ $word == -* ]]; then
      _rankscope_offer "$(_rankscope_flags "$program" | grep -oE -- '--[a-z-]+')" "$word"
    else
      _rankscope_offer "$("$program" --help | sed -nE '/^Commands:/,/^$/ s/^  ([a-z]+) .*/\1/p')" "$word"
    fi
    return
  fi

  # After "run --" comes another command's line.
  for ((i = 2; i < COMP_CWORD; i++)); do
    if [[ ${COMP_WORDS[1]} == run && ${COMP_WORDS[i]} == -- ]]; then
      declare -F _command_offset >/dev/null && _command_offset $((i + 1))
      return 0
    fi
  done

  # Bash splits --format=json into three words.
  [[ $before == = ]] && before=${COMP_WORDS[COMP_CWORD - 2]}
  flags=$(_rankscope_flags "$program" "${COMP_WORDS[1]}")
  argument=$(awk -v flag="$before" 'flag ~ /^--/ && $1 == flag { print $2 }' <<<"$flags")
  if [[ $argument == *\|* ]]; then
    _rankscope_offer "${argument//|/ }" "$word"
  elif [[ $word == -* ]]; then
    _rankscope_offer "$(grep -oE -- '--[a-z-]+' <<<"$flags")" "$word"
  fi
}

complete -o default -F _rankscope rankscope
