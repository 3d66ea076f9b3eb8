# shellcheck shell=bash
# What every test function can use. test/run loads it.
set -eEuo pipefail
shopt -s inherit_errexit
trap 'echo "failed at ${BASH_SOURCE[0]##*/}:$LINENO: $BASH_COMMAND" >&2' ERR
. "${root:?}/scripts/lib/common.sh"
data=$root/build/test-data
export tools=${amtrain%/*}/test/tools

fail() {
    echo "$*" >&2
    exit 1
}

# In CI a skip is a failure.
skip() {
    echo "$*"
    exit 77
}

# make_once FOLDER COMMAND...: for what tests share, of which several may run at a time.
make_once() {
    mkdir -p "$1"
    {
        flock 9
        [[ -e $1/made ]] || { "${@:2}" && touch "$1/made"; }
    } 9<"$1"
}

export small corpus

# Sets $small to a synthetic project of 60 sentences, named "demo". Copy it before changing it.
need_small_corpus() {
    small=$data/small
    make_once "$small" "$root/scripts/make-demo-corpus" "$small" 60 20
}

# Copies the small project to ./project, with links in place of the recordings.
copy_small_corpus() {
    need_small_corpus
    mkdir project
    cp -r "$small/etc" project/
    cp -rs "$small/wav" project/
}

# Sets $corpus to the real corpus an4 or libri.
need_real_corpus() {
    [[ -d $shared/corpora/$1 ]] || skip "needs the $1 corpus in ../shared"
    corpus=$data/$1
    make_once "$corpus" "$shared/tools/unpack-corpus" "$1" "$corpus"
}

# expect_status STATUS COMMAND...: its output goes to ./log.
expect_status() {
    local status=0
    "${@:2}" >log 2>&1 || status=$?
    [[ $status == "$1" ]] || fail "$(tail -n 30 log)"$'\n'"expected status $1, got $status: ${*:2}"
}

# expect_text REGEX [FILE], in ./log by default.
expect_text() {
    grep -qE -- "$1" "${2:-log}" || fail "$(tail -n 30 "${2:-log}")"$'\n'"expected to find: $1"
}

expect_no_text() {
    ! grep -E -- "$1" "${2:-log}" || fail "expected not to find: $1"
}

# expect_json FILE JQ_CONDITION
expect_json() {
    jq -e "$2" "$1" >/dev/null || fail "$(cat "$1")"$'\n'"expected: $2"
}

# expect_true AWK_CONDITION, for arithmetic with fractions.
expect_true() {
    awk "BEGIN { exit !($1) }" || fail "expected: $1"
}

# expect_same_model OUT OUT
expect_same_model() {
    [[ -s $1/model/means ]] || fail "$1 has no model"
    diff -r "$1/model" "$2/model"
}
