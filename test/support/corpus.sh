# shellcheck shell=bash
# For tests of how corpora are read: a clean project to spoil, and the model that it gives.
. "${root:?}/test/support/harness.sh"

quick=(--set train.max_passes=2 --set model.densities=2)

# Makes ./clean, of 24 utterances with an accented word and variants, and trains ./expected.
make_clean() {
    copy_small_corpus
    mv project clean
    sed -i '25,$d' clean/etc/demo_train.*
    sed -i -E 's/\b(open|close)\b/\1là/g' clean/etc/demo.dic clean/etc/*.transcription clean/etc/demo.lm
    sed -i 's/^read .*/&\nread(2) r E d\nread(3) r i d/' clean/etc/demo.dic
    expect_text 'là' clean/etc/demo_train.transcription
    expect_text ' read ' clean/etc/demo_train.transcription
    expect_status 0 "$amtrain" train clean -o expected "${quick[@]}" "$@"
    fresh
}

# Makes ./p a new copy of the clean project, and names its files.
fresh() {
    rm -rf p out
    cp -r clean p
    export list=p/etc/demo_train.fileids text=p/etc/demo_train.transcription words=p/etc/demo.dic
}

# expect_clean_model WHAT [OPTION...]: ./p must pass the check and give the expected model.
expect_clean_model() {
    echo "== $1"
    expect_status 0 "$amtrain" check p "${quick[@]}" "${@:2}"
    expect_status 0 "$amtrain" train p -o out "${quick[@]}" "${@:2}"
    expect_same_model expected out
    mv log last.log
    fresh
}

# expect_refusal REGEX [OPTION...]: check and train must both refuse ./p, for that cause.
expect_refusal() {
    expect_status 1 "$amtrain" check p "${@:2}"
    expect_text "$1"
    expect_status 1 "$amtrain" train p -o out "${@:2}"
    expect_text "$1"
    expect_no_text 'stage monophones'
    fresh
}

# expect_training USED SKIPPED [OPTION...]: ./p must train, with the report left in ./log.
expect_training() {
    expect_status 0 "$amtrain" check p "${@:3}"
    expect_text "^corpus: $1 utterances, .*; $2 utterances skipped"
    expect_status 0 "$amtrain" train p -o out "${quick[@]}" "${@:3}"
    expect_json out/status.json ".utterances_used == $1 and .utterances_skipped == $2"
}

# expect_decoding MOST [DICTIONARY]: PocketSphinx must load ./out/model and get under MOST% wrong.
expect_decoding() {
    local result
    [[ -z ${2:-} ]] || cp "$2" clean/etc/demo.dic
    result=$(word_error_rate out/model clean demo .)
    expect_no_text ERROR decoder.log
    expect_true "${result%% *} < $1"
}

# convert_audio ENDING COMMAND...: replaces each listed recording by what `COMMAND FROM TO` makes.
convert_audio() {
    local id
    while read -r id; do
        rm "p/wav/$id.wav"
        "${@:2}" "clean/wav/$id.wav" "p/wav/$id.$1" </dev/null
    done <clean/etc/demo_train.fileids
}

# with_sox 'FORMAT' 'EFFECTS' FROM TO
with_sox() {
    # shellcheck disable=SC2086 # several words each
    sox -R -V1 -D "$3" $1 "$4" $2
}

# Prints "ID<tab>NAME<tab>SPEAKER<tab>WORDS" for each utterance of the clean project.
list_utterances() {
    sed 's/^<s> //; s# </s>.*##' clean/etc/demo_train.transcription | paste clean/etc/demo_train.fileids - |
        awk -F'\t' '{ split($1, part, "/"); print $1 "\t" part[1] "-" part[2] "\t" part[1] "\t" $2 }'
}
