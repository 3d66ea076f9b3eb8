# shellcheck shell=bash
# Bash completion for amtrain and amtrain-job. The commands, options and settings come from --help.

_amtrain_offer() {
    mapfile -t COMPREPLY < <(compgen -W "$1" -- "$cur")
}

# _amtrain_setting HELP: a key, or the value after its equals sign.
_amtrain_setting() {
    if [[ $cur != *=* ]]; then
        _amtrain_offer "$(sed -nE 's/^  ([a-z_.]+=).*/\1/p' <<<"$1")"
        compopt -o nospace
        return
    fi
    local values
    values=$(grep -F -- "  ${cur%%=*}=" <<<"$1" | sed -nE 's/^  [a-z_.]+=.*\((.*)\)$/\1/p')
    cur=${cur#*=}
    case $values in
    'a path') _filedir ;;
    *', or '*) _amtrain_offer "${values%%,*}" ;;
    *,*) _amtrain_offer "${values//,/}" ;;
    esac
}

_amtrain() {
    local cur prev words cword program=${1%-job} help commands word
    _init_completion -n = || return
    help=$("${program/#\~\//$HOME/}" --help 2>/dev/null) || return
    commands=$(sed -nE 's/^  amtrain ([a-z]+).*/\1/p' <<<"$help")
    if [[ $prev == --set ]]; then
        _amtrain_setting "$help"
    elif [[ $prev == -* ]] && grep -qE -- "^  (.* )?$prev(, [^ ]+)? [A-Z]" <<<"$help"; then
        _filedir -d
    elif [[ $cur == -* ]]; then
        _amtrain_offer "$(sed -nE 's/^  (-[a-z], )?(--[a-z-]+).*/\2/p' <<<"$help")"
    else
        for word in "${words[@]:1:cword-1}"; do
            if grep -qxF -- "$word" <<<"$commands"; then
                _filedir 'y?(a)ml'
                return
            fi
        done
        _amtrain_offer "$commands"
    fi
}

complete -F _amtrain amtrain amtrain-job
