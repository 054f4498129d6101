# shellcheck shell=bash
# Completion for zarrctl, which fills in its commands and options. It needs bash 4.4, and nothing else.

# Sets REPLY to a typed word without its quotes and backslashes. Nothing in it is run.
_zarrctl_unquote() {
  local rest=$1 quote='' letter
  REPLY=
  while [[ -n $rest ]]; do
    letter=${rest:0:1} rest=${rest:1}
    if [[ $letter == \\ && $quote != \' ]]; then
      REPLY+=${rest:0:1} rest=${rest:1}
    elif [[ $letter == "$quote" ]]; then
      quote=
    elif [[ -z $quote && $letter == [\'\"] ]]; then
      quote=$letter
    else
      REPLY+=$letter
    fi
  done
}

# Sets `words` to those up to the cursor, joining what bash splits at "=" and ":".
_zarrctl_words() {
  local rest=${COMP_LINE:0:COMP_POINT} i piece
  words=()
  for ((i = 0; i <= COMP_CWORD; i++)); do
    if ((i == 0)) || [[ $rest == [[:space:]]* ]]; then words+=(''); fi
    rest=${rest#"${rest%%[![:space:]]*}"}
    piece=${COMP_WORDS[i]-}
    ((i < COMP_CWORD)) || piece=$rest
    words[-1]+=$piece
    rest=${rest:${#piece}}
  done
}

# Offers the nodes of a local store that begin with `current`. A remote one might keep the shell waiting.
_zarrctl_nodes() { # PROGRAM STORE
  local program=${1/#\~\//$HOME/} store=${2/#\~\//$HOME/} before='' node
  [[ -e $store ]] || return 0
  [[ $current != *,* ]] || before=${current%,*},
  while IFS= read -r node; do
    [[ $before$node == "$current"* ]] || continue
    node=$before$node
    node=${node:cut}
    case $typed in
      \'*) COMPREPLY+=("${node//\'/\'\\\'\'}") ;;
      \"*) [[ $node == *[\"\$\`\\!]* ]] || COMPREPLY+=("$node") ;;
      *) printf -v node %q "$node" && COMPREPLY+=("${node//\\,/,}") ;;
    esac
  done < <("$program" tree --paths -- "$store" 2>/dev/null)
}

_zarrctl() {
  local -A options=()
  local words operands=() places=() kind='' most=0 i word ended='' REPLY
  COMPREPLY=()
  _zarrctl_words
  local typed=${words[-1]}
  for i in "${!words[@]}"; do
    _zarrctl_unquote "${words[i]}"
    words[i]=$REPLY
  done
  local current=${words[-1]}

  case ${words[1]} in
    # CASES
    *) ;;
  esac

  for word in "${words[@]:2:${#words[@]} > 2 ? ${#words[@]} - 3 : 0}"; do
    if [[ -n $kind ]]; then
      kind=
    elif [[ -n $ended || $word != -* ]]; then
      operands+=("$word")
      [[ ${places[0]-} != programs ]] || ended=1
    elif [[ $word == -- ]]; then
      ended=1
    elif [[ $word =~ ^--[a-z-]+$ ]]; then
      kind=${options[$word]-}
    elif [[ $word == -o ]]; then
      kind=${options[--output]-}
    fi
  done

  if ((${#words[@]} == 2)) || [[ ${words[1]} == help && ${#words[@]} == 3 ]]; then
    kind='=help|COMMANDS'
    [[ $current != -* ]] || kind='=--help|--version'
  elif [[ -n $kind ]]; then
    :
  elif [[ -z $ended && $current =~ ^(--[a-z-]+)=(.*) ]]; then
    kind=${options[${BASH_REMATCH[1]}]-} current=${BASH_REMATCH[2]} typed=${typed#*=}
  elif [[ -z $ended && $current == -* ]] || ((${#operands[@]} >= most)); then
    kind=$(IFS='|' && echo "=${!options[*]}")
  else
    kind=${places[${#operands[@]}]-files}
  fi

  # Bash replaces only what follows the last "=" or ":", and passes that as $2.
  _zarrctl_unquote "${2-$current}"
  local cut=$((${#current} > ${#REPLY} ? ${#current} - ${#REPLY} : 0))
  case $kind in
    files) compopt -o default 2>/dev/null ;;
    programs)
      compopt -o filenames 2>/dev/null
      mapfile -t COMPREPLY < <(compgen -c -- "$current")
      ;;
    folders) compopt -o dirnames 2>/dev/null ;;
    nodes) _zarrctl_nodes "${words[0]}" "${operands[0]-}" ;;
    =*)
      IFS='|' read -r -a words <<<"${kind#=}"
      for word in "${words[@]}"; do
        [[ $word != "$current"* ]] || COMPREPLY+=("$word")
      done
      ;;
  esac
  return 0
}

complete -F _zarrctl zarrctl
