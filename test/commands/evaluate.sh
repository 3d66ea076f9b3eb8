# shellcheck shell=bash
# `amtrain evaluate`.
. "${root:?}/test/support/corpus.sh"

english=/usr/share/pocketsphinx/model/en-us
said=project/etc/demo_test.transcription
listed=project/etc/demo_test.fileids

# Makes ./project, with six test utterances, and trains ./run/model.
prepare() {
    copy_small_corpus
    sed -i '7,$d' $said $listed
    expect_status 0 "$amtrain" train project -o run "${quick[@]}" "$@"
}

# evaluate STATUS PROJECT [OPTION...]
evaluate() {
    expect_status "$1" "$amtrain" evaluate "$2" --model run/model -o out "${@:3}"
    [[ ! -e out/.evaluation ]]
}

# Prints the aligned words of each utterance, in no set order.
alignments() {
    jq -c '.utterances[].alignment' out/evaluation.json | sort
}

remember() {
    evaluate 0 project
    expect_json out/evaluation.json '.sentences.total == 6 and .words.error_percent < 60'
    alignments >expected
}

# expect_as_before PROJECT [OPTION...]
expect_as_before() {
    evaluate 0 "$@"
    alignments | diff expected -
}

# Prints "ID NAME WORDS" for each test utterance.
list_tests() {
    sed 's/^<s> //; s# </s>.*##' $said | paste -d' ' $listed <(tr / - <$listed) -
}

# Makes ./decoder, a script.
make_decoder() {
    printf '#!/bin/bash\n%s\n' "$1" >decoder
    chmod +x decoder
}

# expect_sclite_counts MEASURE SCLITE_OPTION...: for each utterance.
expect_sclite_counts() {
    local side
    for side in 0 1; do
        jq -r ".utterances | to_entries[] | \"\([.value.alignment[][$side] // empty] | join(\" \")) (s_\(.key))\"" \
            out/evaluation.json >side$side
    done
    sctk sclite -r side0 trn -h side1 trn -i spu_id -e utf-8 "${@:2}" -o pra stdout | sed -n 's/^Scores: (.*) //p' >theirs
    jq -r ".utterances[].$1 | [.correct, .substitutions, .deletions, .insertions] | join(\" \")" out/evaluation.json | diff theirs -
}

test_an4_agrees_with_the_bare_decoder_and_with_sclite() {
    need_real_corpus an4
    expect_status 0 "$amtrain" train "$corpus" -o run
    evaluate 0 "$corpus"
    expect_text "^WER [0-9.]+% \($("$shared/tools/score" run/model "$corpus" | grep -oE '[0-9]+/773') words\), 95% interval"
    expect_json out/evaluation.json '(.speakers | length) == 10 and ([.speakers[].words.errors] | add) == .words.errors and
        ([.confusions[].count] | add) == .words.errors and
        (.words | .interval[0] < .error_percent and .error_percent < .interval[1])'
    expect_sclite_counts words -s
    expect_sclite_counts characters -c
}

# A live mean, dither and noise removal each make a sentence's result depend on those before it.
test_threads_and_ranks_do_not_change_the_result() {
    prepare
    sed -i 's/^-cmn .*/-cmn live/; s/^-dither .*/-dither yes/; s/^-remove_noise .*/-remove_noise yes/' run/model/feat.params
    cp project/etc/demo_train.fileids $listed
    cp project/etc/demo_train.transcription $said
    make_decoder 'echo >>starts; exec pocketsphinx_batch "$@"'
    evaluate 0 project --set run.threads=1 --set evaluate.decoder=./decoder
    local batches
    batches=$(wc -l <starts)
    ((batches > 1))
    expect_status 0 mpirun --oversubscribe -n 2 "$amtrain" evaluate project --model run/model -o many \
        --set run.threads=5 --set evaluate.decoder=./decoder
    diff -r -x report.html out many
    [[ $(grep -c '^WER' log) == 1 && $(wc -l <starts) == $((2 * batches)) ]]
}

test_kaldi_folders_and_segments() {
    prepare
    remember
    mkdir -p k/data/{train,test,local/dict,local/lm}
    { sed 's/([0-9])//' project/etc/demo.dic && echo '!SIL sil'; } >k/data/local/dict/lexicon.txt
    gzip <project/etc/demo.lm >k/data/local/lm/tg.arpa.gz
    touch k/data/train/{wav.scp,text}
    local id name words start=0 end
    while read -r id name words; do
        end=$((start + $(soxi -s "project/wav/$id.wav")))
        awk "BEGIN { printf \"$name all %.6f %.6f\n\", $start / 16000, $end / 16000 }" >>k/data/test/segments
        echo "$name !SIL $words" >>k/data/test/text
        echo "$name one" >>k/data/test/utt2spk
        start=$end
    done < <(list_tests)
    sed 's#.*#project/wav/&.wav#' $listed | xargs sh -c 'sox "$@" k/all.flac' sox
    echo 'all flac -cds all.flac |' >k/data/test/wav.scp
    expect_as_before k
    expect_json out/evaluation.json '[.speakers[].speaker] == ["one"] and (.conditions.language_model | test("tg.arpa.gz"))'
    expect_as_before k/data
    expect_as_before k/data/train --set evaluate.language_model=project/etc/demo.lm
    expect_as_before project --set corpus.test_folder=k/data/test --set corpus.dictionary=k/data/local/dict/lexicon.txt \
        --set corpus.fillers=<(echo '!SIL SIL')
    rm -r k/data/train
    expect_as_before k
    cp -r k/data/test k/data/test_a
    mv k/data/test k/data/test_b
    expect_as_before k/data/test_b --set evaluate.language_model=project/etc/demo.lm
    expect_text '^test set: k/data/test_b/wav.scp'
    mkdir k/data/train
    touch k/data/train/wav.scp
    evaluate 1 k
    expect_text 'choose one with --set corpus.test_folder=FOLDER'
}

test_a_plain_folder_keeps_its_test_set_out_of_training() {
    prepare
    remember
    mkdir -p plain/{test,train}
    cp project/etc/demo.{dic,lm} plain
    local id name words
    while read -r id name words; do
        sox "project/wav/$id.wav" -c 2 "plain/test/$name.flac"
        echo "${words^^}." | tee "plain/train/$name.txt" >"plain/test/$name.txt"
        cp "project/wav/$id.wav" "plain/train/$name.wav"
    done < <(list_tests)
    expect_as_before plain
    expect_status 0 "$amtrain" evaluate plain --model run/model -o plain
    expect_status 0 "$amtrain" check plain
    expect_text '^corpus: 6 utterances.* 0 utterances skipped'
    expect_text 'plain/test is kept for'
    expect_status 0 "$amtrain" check plain --set corpus.test_folder=
    expect_text '^corpus: 12 utterances'
    id=$(head -n 1 $listed | tr / -)
    rm "plain/test/$id.flac"
    evaluate 0 plain
    expect_json out/evaluation.json ".utterances_failed == 1 and .words.total == $(cat plain/test/*.txt | wc -w)"
    mv plain/test elsewhere
    evaluate 1 plain
    expect_text 'has no test set.*corpus.test_folder=FOLDER'
    evaluate 0 plain --set corpus.test_folder=elsewhere
}

test_audio_is_brought_to_the_models_rate() {
    prepare --set frontend.samprate=8000
    remember
    local id
    while read -r id; do
        sox -R "project/wav/$id.wav" -r 44100 "project/wav/$id.flac" pad 1 0
        rm "project/wav/$id.wav"
    done <$listed
    sed -i 's/$/ 100 -1/' $listed
    evaluate 0 project
    expect_json out/evaluation.json '.conditions.sample_rate == 8000 and .utterances_failed == 0 and .words.error_percent < 60'
    sed -i '/samprate/d' run/model/feat.params
    evaluate 0 project --set frontend.samprate=8000
    expect_json out/evaluation.json '.conditions.sample_rate == 8000 and .words.error_percent < 60'
    expect_text 'gives no -samprate'
    echo '-samprate fast' >>run/model/feat.params
    evaluate 1 project
    expect_text "feat.params:[0-9]+: -samprate cannot be 'fast'"
}

test_language_models_grammars_and_the_word_loop() {
    prepare
    remember
    mv project/etc/demo.lm plain.lm
    evaluate 0 project
    expect_text '^language: a word loop'
    expect_json out/evaluation.json '.words.error_percent < 60'
    sphinx_lm_convert -i plain.lm -o project/etc/demo.lm.bin 2>/dev/null
    expect_as_before project
    # PocketSphinx would hand this name to a shell.
    sed '1s/^/\xEF\xBB\xBF/; s/$/\r/' plain.lm | gzip >'a "b.lm.gz'
    expect_as_before project --set 'evaluate.language_model=a "b.lm.gz'
    rm project/etc/demo.lm.bin
    printf '#JSGF V1.0;\ngrammar g;\npublic <s> = %s;\n' "$(list_tests | cut -d' ' -f3- | paste -sd'|')" >project/etc/demo.jsgf
    evaluate 0 project
    expect_json out/evaluation.json '.words.errors == 0 and (.conditions.grammar | test("demo.jsgf"))'
    evaluate 1 project --set evaluate.grammar=project/etc/demo.jsgf --set evaluate.language_model=plain.lm
    expect_text 'are both set'
    sed -i 's/<s> = /&zzz /' project/etc/demo.jsgf
    evaluate 1 project
    expect_text "^amtrain: pocketsphinx_batch failed .*'zzz' is missing in the dictionary.*demo.jsgf.*out/evaluation.log"
    expect_text zzz out/evaluation.log
}

test_sphinx_train_cfg_names_the_test_set_and_the_search() {
    prepare
    remember
    mv $listed project/held.ctl
    mv $said project/held.text
    mv project/etc/demo.lm project/held.gram3
    cat >project/etc/sphinx_train.cfg <<'END'
$CFG_BASE_DIR = "/elsewhere";
$CFG_FULLVAR = 'yes';
$DEC_CFG_LISTOFFILES = "$CFG_BASE_DIR/held.ctl";
$DEC_CFG_TRANSCRIPTFILE = "$CFG_BASE_DIR/held.text";
$DEC_CFG_LANGUAGEMODEL = "$CFG_BASE_DIR/held.gram3";
$DEC_CFG_BEAMWIDTH = "1e-90";
END
    expect_as_before project
    expect_json out/evaluation.json '.conditions | .beam == 1e-90 and .language_model == "project/held.gram3"'
    evaluate 0 project --set corpus.test_fileids=project/etc/demo_train.fileids
    expect_json out/evaluation.json '.sentences.total == 60'
}

test_nothing_that_goes_wrong_improves_the_rate() {
    prepare
    local ids total
    mapfile -t ids <$listed
    total=$(list_tests | cut -d' ' -f3- | wc -w)
    sed -i '1s/^<s> /&Zebra, <sil> /' $said
    rm "project/wav/${ids[1]}.wav" "project/wav/${ids[2]}.wav" "project/wav/${ids[3]}.wav"
    echo 'not audio' >"project/wav/${ids[2]}.wav"
    sox -D -n -r 16000 -b 16 "project/wav/${ids[3]}.wav" trim 0 1
    make_decoder 'sed -i /^4$/d out/.evaluation/*.ctl; exec pocketsphinx_batch "$@"'
    evaluate 0 project --set evaluate.decoder=./decoder --set corpus.unknown_words=skip
    expect_text 'counted as errors: 1$'
    expect_text 'count as deleted: 4$'
    expect_json out/evaluation.json ".words.total == $total + 1 and any(.confusions[]; .said == \"Zebra\") and
        all(.utterances[1:5][]; .failure and .words.deletions == .words.total)"
    sed -i '6s/^.* (/(/' $said
    evaluate 0 project
    expect_json out/evaluation.json '.utterances[5].words | .total == 0 and .insertions > 0'
    rm -r project/wav/*
    evaluate 1 project
    expect_text 'no utterance of the test set could be decoded; the first: .*demo_test.fileids:1: there is no file'
}

test_spelling_takes_no_words_from_the_test_set() {
    copy_small_corpus
    rm project/etc/demo.{dic,phone,lm}
    sed -i '4,$d' $said $listed
    sed -i '1s/^<s> /&toner /' $said
    expect_status 0 "$amtrain" train project -o run "${quick[@]}" --set corpus.unknown_words=spell
    evaluate 0 project --set corpus.unknown_words=spell
    expect_text "'toner', 1 time"
    alignments >expected
    expect_as_before project --set corpus.dictionary=run/decoding.dic
}

test_debians_model_and_phones_that_it_lacks() {
    copy_small_corpus
    sed -i '4,$d' $said $listed
    mkdir run
    ln -s $english/en-us run/model
    evaluate 1 project
    expect_text 'entries have phones that the model run/model lacks'
    awk 'NR == FNR { known[$1]; next } $1 in known' project/etc/demo.dic $english/cmudict-en-us.dict >english.dic
    echo 'loch L AO X' >>english.dic
    evaluate 0 project --set corpus.dictionary=english.dic
    expect_text "'X', in 1 entry: 'loch'"
    expect_json out/evaluation.json '.words.correct > 0'
}

test_failures_name_their_cause() {
    prepare
    evaluate 1 project --set evaluate.decoder=no-such-decoder
    expect_text "cannot run the decoder 'no-such-decoder'.*package pocketsphinx"
    evaluate 1 project --set evaluate.decoder=true
    expect_text 'true gave no results'
    make_decoder 'echo out of ideas; kill -KILL $$'
    evaluate 1 project --set evaluate.decoder=./decoder
    expect_text 'was ended by a signal \(Killed\): out of ideas'
    evaluate 1 project --model run
    expect_text 'run has no file mdef'
    evaluate 1 project --set evaluate.language_model=project/etc/demo.dic
    expect_text 'is not in ARPA, binary or DMP form.*demo.dic'
    rm run/model/means
    evaluate 1 project
    expect_text '^amtrain: pocketsphinx_batch .*mean'
    { head -c 100001 /dev/zero | tr '\0' a && cat $said; } >long
    evaluate 1 project --set corpus.test_transcripts=long
    expect_text "long:1: the transcript has [0-9]+ characters, and a test's limit is 100000"
    [[ ! -e out/evaluation.json ]]
}

test_no_decoder_outlives_the_command() {
    prepare
    make_decoder 'echo $$ >pid; exec sleep 60'
    local how status command
    for how in INT TERM KILL stop; do
        rm -f pid
        "$amtrain" evaluate project --model run/model -o run --set evaluate.decoder=./decoder &
        command=$! status=0
        until [[ -s pid ]]; do sleep 0.05; done
        if [[ $how == stop ]]; then "$amtrain" stop run; else kill -"$how" $command; fi
        wait $command || status=$?
        if [[ $how == KILL ]]; then sleep 0.5; else [[ $status == 75 && ! -e run/.evaluation ]]; fi
        [[ $(ps -o stat= -p "$(cat pid)" || true) =~ ^(Z.*)?$ ]]
    done
}

test_a_training_runs_out_is_unharmed_and_text_stays_text() {
    prepare
    sed -i '1s/^<s> /&a\x1b[2J\xE2\x80\xAE"%s /' $said
    cp -r run before
    expect_status 0 "$amtrain" evaluate project --model run/model -o run
    expect_no_text $'\x1b|\xE2\x80\xAE' <(cat log run/evaluation.*)
    expect_text 'said: .*a\\u001B\[2J\\u202E"%s' run/evaluation.txt
    expect_json run/evaluation.json 'any(.confusions[]; .said == "a\u001b[2J\u202e\"%s")'
    rm run/evaluation.{txt,json,html}
    diff -r before run
}
