# shellcheck shell=bash
# Lists, transcripts and dictionaries as people really save them give the clean files' model.
. "${root:?}/test/support/corpus.sh"

edit_all() {
    sed -i -E "$1" "$list" "$text" "$words" p/etc/demo.{phone,filler}
}

test_encodings_and_line_endings() {
    make_clean
    edit_all '1s/^/\xEF\xBB\xBF/'
    expect_clean_model 'a byte-order mark'
    edit_all 's/$/\r/'
    expect_clean_model CRLF
    edit_all 's/$/\n \n/; 1s/^/\n/'
    expect_clean_model 'blank lines'
    truncate -s -1 p/etc/demo{_train.*,.dic,.phone,.filler}
    expect_clean_model 'no final newline'
    edit_all 's/ /\t/; s/ /   /g; s/^/ \t/; s/$/ \t /'
    expect_clean_model 'tabs and runs of spaces'
    edit_all 's/ /\xC2\xA0/; s/ /\xE3\x80\x80/g'
    expect_clean_model 'no-break and ideographic spaces'
    sed -i 's/à/a\xCC\x80/g' "$text"
    expect_clean_model 'NFD transcripts'
    sed -i 's/à/a\xCC\x80/g' "$words"
    expect_clean_model 'an NFD dictionary'
    gzip p/etc/demo{_train.*,.dic,.phone,.filler}
    expect_clean_model gzipped
    rm p/etc/demo.{phone,filler}
    expect_clean_model 'no phone list or fillers'
}

test_sentence_marks_and_ids() {
    make_clean
    sed -i -E 's#</?s> ##g' "$text"
    expect_clean_model 'no sentence marks'
    sed -i 's#</s>#<s>#' "$text"
    expect_clean_model 'a mistyped end'
    sed -i 's#<s> #<S>#; s# </s> #</s>#' "$text"
    expect_clean_model 'marks against the words'
    sed -i 's/ (.*)$//' "$text"
    expect_clean_model 'no ids'
    sed -i '5,$s/ (.*)$//' "$text"
    expect_clean_model 'a few ids'
    sed -i 's/(train/(TRAIN/' "$text"
    expect_clean_model 'ids in another case'
    sort -o "$text" "$text"
    expect_clean_model 'another order'
    sed -i 's#^#/#' "$list"
    expect_clean_model 'a leading slash'
    sed -i 's#/#\\#' "$list"
    sed -i 's#(#(\\#' "$text"
    expect_clean_model backslashes
    sed -i 's/$/.wav/' "$list"
    expect_clean_model 'names with their ending'
    head -n 1 clean/etc/demo_train.fileids >>"$list"
    head -n 1 clean/etc/demo_train.transcription >>"$text"
    expect_clean_model 'a line twice'
    expect_text 'given twice, and used once' last.log

    for file in p/wav/*/train-*; do mv "$file" "${file/train-/take (à) 1 }"; done
    for file in p/wav/m1/take*; do mv "$file" "${file/à/a$'\xCC\x80'}"; done
    sed -i 's/train-/take (à) 1 /' "$list" "$text"
    sort -o "$text" "$text"
    expect_clean_model 'spaces, brackets and accents in names'
}

same_names_under_each_speaker() {
    local id n
    local -A counts=()
    while read -r id; do
        n=$((${counts[${id%/*}]:-0} + 1))
        counts[${id%/*}]=$n
        mv "p/wav/$id.wav" "p/wav/${id%/*}/file_$n.wav"
        sed -i "s#^$id\$#${id%/*}/file_$n#" "$list"
        sed -i "s#(${id#*/})#(${1:+${id%/*}/}file_$n)#" "$text"
    done <clean/etc/demo_train.fileids
}

test_pairing_is_refused_only_where_it_is_in_doubt() {
    make_clean
    same_names_under_each_speaker
    expect_clean_model 'the same names, in order'
    same_names_under_each_speaker full
    sort -o "$text" "$text"
    expect_clean_model 'full ids, out of order'
    same_names_under_each_speaker
    sed -i 5d "$text"
    expect_refusal "transcription:10: this is the transcript of 'file_2', but .*fileids:10 lists 'f5/file_1', and the id 'file_1' fits several"
    sed -i 's/ (.*)$//; 5d' "$text"
    expect_refusal 'fileids:24: this line has no partner, as .* lists 24 recordings and .* has 23 transcripts'
    sed -E 's/(.*) \((.*)\)$/\2 \1/' clean/etc/demo_train.transcription | sort >"$text"
    expect_refusal 'transcription:1: this line and most others name their recording among the words'
    sed -i 's/$/./' "$text"
    expect_refusal 'name their recording among the words'
    sed -i 's/(train/(other/' "$text"
    expect_refusal "transcription:1: this is the transcript of 'other-0'"
    echo '<s> stop </s> (train-3)' >>"$text"
    expect_refusal "transcription:25: 'm5/train-3' has other words at .*:4"

    sed -i 5d "$text"
    echo '<s> stop </s> (stray)' >>"$text"
    expect_training 23 1
    expect_text "'m6/train-4' has no transcript"
    expect_text "transcription:24: 'stray' is not listed"
}

test_case_and_punctuation() {
    make_clean
    sed -i -E 's/(<s> )(.*)( <\/s>)/\1\U\2\E\3/; s/à/À/g' "$text"
    expect_clean_model 'upper case'
    expect_text "'STOP' is read as 'stop'" last.log
    sed -i -E 's/<s> ([^ ]+) ([^ ]+) /<s> “\u\1,” — ¿(\2)?!… /; s# </s>#. </s>#' "$text"
    expect_clean_model punctuation
    sed -i -E 's/^[a-z]+/\U&/; s/^(STOP|TEN) /\1. /' "$words"
    expect_clean_model 'the dictionary has the case and punctuation'
    printf '%s\n' 'Read a a' 'read. a a' 'READ a' >>"$words"
    expect_clean_model 'an exact entry wins'
}

test_what_is_not_matched() {
    make_clean
    printf '%s\n' 'US a s' 'us V s' 'laughter l a f t 3' 'कम k a m' >>"$words"
    sed -i '1s/<s>/<s> Us/; 2s/<s>/<s> [laughter]/; 3s/<s>/<s> openla/; 4s/<s>/<s> कमी/' "$text"
    expect_training 24 0
    [[ $(tail -n +2 out/unknown-words.tsv | cut -f1 | xargs) == 'Us [laughter] openla कमी' ]]
    expect_text "'Us', 1 time; entries that sound different fit it"
}

test_dictionaries() {
    make_clean --set search.all_pronunciations=no
    tac clean/etc/demo.dic >"$words"
    expect_clean_model 'the first pronunciation, unsorted' --set search.all_pronunciations=no
    rm -r expected
    expect_status 0 "$amtrain" train clean -o expected "${quick[@]}"
    sed -i -E 's/ /  /; s/^read\(2\)/read(1)/; s/^read\(3\)/read(2)/; 3s/$/ # a name/; 1i ;;; # CMUdict\n;;;' "$words"
    expect_clean_model comments
    tac clean/etc/demo.dic >"$words"
    expect_clean_model 'unsorted, with WORD(2) before WORD'
    cat clean/etc/demo.dic >>"$words"
    expect_clean_model 'exact repeats'
    sed -i 's/ / 0.5 /; 2s/$/ #foreign/' "$words"
    expect_clean_model probabilities
    sed 's/([23])//' clean/etc/demo.dic | tac >"$words"
    expect_clean_model 'variants without numbers'
}

test_phones_keep_their_case_and_may_be_any_text() {
    make_clean
    sed -i -E 's/ tS\b/ t:h/; s/ dZ\b/ d./; s/ S\b/ ʃ/; s/ D\b/ ð̃/' "$words"
    rm p/etc/demo.phone
    expect_training 24 0
    for phone in i I t:h 'd\.' ð̃; do expect_text "^$phone - - - " out/model/mdef; done
    expect_decoding 90 out/decoding.dic
}

test_text_that_cannot_be_read_is_refused() {
    make_clean
    sed -i '3s/<s>/<s> caf\xE9/' "$text"
    expect_refusal 'transcription:3: this is not UTF-8'
    iconv -t UTF-16 clean/etc/demo.dic >"$words"
    expect_refusal 'demo.dic:1: this is not UTF-8'
    head -c 1100000 /dev/zero | tr '\0' x >>"$list"
    expect_refusal 'fileids:25: the line is longer than the limit'
    sed -i "2s/<s>/<s> $(printf 'ten %.0s' {1..20000})/" "$text"
    expect_refusal 'transcription:2: the transcript has 200[0-9]+ words, and the limit is 20000'
    rm p/etc/demo.phone
    seq 300 | sed 's/.*/w& p&/' >>"$words"
    expect_refusal 'one phone more than the 255 that PocketSphinx can load'
    printf 'model: {senones: %s}\n' "$(printf '[%.0s' {1..5000})" >p/amtrain.yaml
    expect_refusal 'amtrain.yaml:1: '
}

test_all_problems_come_in_one_report_with_nothing_invisible() {
    make_clean
    printf 'lonely\nodd z\xE2\x80\x8Bz\n' >>"$words"
    sed -i '1s/<s>/<s> tw\xE2\x80\x8Benty \x1B[2J/; 2s/<s>/<s> \x1B[2J/' "$text"
    rm p/wav/m3/train-2.wav p/wav/m5/train-3.wav p/wav/m6/train-4.wav
    touch p/wav/m6/train-4.wav
    expect_status 1 "$amtrain" check p -o report
    grep -E '^(error|skipped|note):' log | diff - <(
        printf '%s\n' 'error: dictionary entries that cannot be used (1)' 'error: phones that are not in the phone list (1)' \
            'skipped: recordings that are missing (2)' 'skipped: recordings that are empty (1)' \
            'note: unknown words, for which a garbage model stands (2)'
    )
    expect_text "demo.dic:[0-9]+: the phone 'z\\\\u200Bz' is not in"
    expect_text "transcription:1: 'tw\\\\u200Benty', 1 time; the nearest entry is 'twenty'"
    expect_text '^\\u001B\[2J	2	' report/unknown-words.tsv
    cat log report/* >all
    expect_no_text $'\033|\xE2\x80\x8B' all
}

test_no_id_makes_a_command_write_outside_out() {
    make_clean
    mkdir -p deep/er
    mv p/wav/m1/train-0.wav p/escape.wav
    sed -i '1s#.*#m1/../../escape#; 2s#.*#../../stray#; '"3s#.*#$PWD/stray#" "$list"
    sed -i 's/ (.*)$//' "$text"
    local before
    before=$(find . -not -name log | sort)
    expect_status 0 "$amtrain" train p -o deep/er/out "${quick[@]}"
    expect_json deep/er/out/status.json '.utterances_used == 22'
    expect_status 0 "$amtrain" check p -o deep/er/out
    expect_status 0 "$amtrain" accumulate p --model deep/er/out/model -o deep/er/out
    expect_status 0 "$amtrain" check p
    rm -r deep/er/out
    [[ $(find . -not -name log | sort) == "$before" ]]
}
