# Bash completion for tepui. The commands, options and choices come from the program's own help.

_tepui()
{
    local program=$1 word=$2 previous=$3 command=${COMP_WORDS[1]} choices=
    if [[ $COMP_CWORD -eq 1 ]]; then
        choices="$("$program" --help | awk '/^  [a-z]/ { print $1 }') --help --version"
    elif [[ " ${COMP_WORDS[*]:0:COMP_CWORD} " == *" -- "* ]]; then
        [[ $previous == -- && $command == sim ]] && choices=$(compgen -c -- "$word")
    elif [[ $previous == --gpu ]]; then
        choices=$("$program" gpus | awk 'NR > 1 { print $1, $2 }')
    elif [[ $word == -* ]]; then
        choices=$("$program" "$command" --help 2>/dev/null | awk '/^  --/ { print $1 }')
    else
        choices=$("$program" "$command" --help 2>/dev/null |
            awk -v option="$previous" '$1 == option && gsub(/\|/, " ", $2) { print $2 }')
    fi
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

complete -o default -F _tepui tepui
