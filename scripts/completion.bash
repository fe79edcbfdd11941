# shellcheck shell=bash
# Completion for a2av and a2av-replay, read from their own --help.
# In zsh, first: autoload -U bashcompinit && bashcompinit

_a2av() {
  local word=${COMP_WORDS[COMP_CWORD]} choices='' choice
  local help=("${COMP_WORDS[0]}") names=1  # how many words name the command
  [[ ${COMP_WORDS[1]:-} != suite ]] || names=2
  [[ ${COMP_WORDS[0]} != *-replay ]] || names=0
  help+=("${COMP_WORDS[@]:1:COMP_CWORD > names ? names : COMP_CWORD - 1}")
  if ((COMP_CWORD <= names)); then
    choices=$("${help[@]}" --help 2>/dev/null | sed -n '/^Example/q; s/^  \([a-z]*\) .*/\1/p')
  elif [[ $word == -* ]]; then
    choices=$("${help[@]}" --help 2>/dev/null | sed -n 's/^  \(-. \[ \)\{0,1\}\(--[a-z-]*\).*/\2/p')
  fi
  COMPREPLY=()
  while read -r choice; do
    [[ -z $choice || $choice != "$word"* ]] || COMPREPLY+=("$choice")
  done <<<"$choices"
}

complete -o default -F _a2av a2av a2av-replay
