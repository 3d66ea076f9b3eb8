# shellcheck shell=bash disable=SC2154 # variables come from support/
# amtrain adapt, and training from a given model.
. "${root:?}/test/support/corpus.sh"

stock=/usr/share/pocketsphinx/model/en-us/en-us

# errors MODEL: on an4's test set.
errors() {
    "$shared/tools/score" "$1" "$corpus" | sed 's/.*(\([0-9]*\)\/.*/\1/'
}

# first_seconds N: makes ./few, with the utterances that fill about N seconds.
first_seconds() {
    rm -rf few
    mkdir few
    cp -r "$corpus/etc" few/
    ln -s "$corpus/wav" few/wav
    local n
    n=$(sed "s#.*#$corpus/wav/&.wav#; 99q" few/etc/an4_train.fileids | xargs soxi -D | awk -v most="$1" '(sum += $1) <= most { n++ } END { print n }')
    sed -i "$((n + 1)),\$d" few/etc/an4_train.*
}

test_the_stock_model_gains_a_quarter_and_ten_seconds_do_no_harm() {
    need_real_corpus an4
    local before
    before=$(errors $stock)
    expect_status 0 "$amtrain" adapt "$corpus" --model $stock -o out
    expect_text 'MLLR with a full matrix, and MAP; log-likelihood per frame -[0-9.]+ before and -[0-9.]+ after' out/adaptation.txt
    cmp $stock/noisedict out/model/noisedict
    expect_true "$(errors out/model) <= 0.75 * $before"

    first_seconds 10
    expect_status 0 "$amtrain" adapt few --model $stock -o out
    expect_text 'shift alone, and no MAP' out/adaptation.txt
    # Within half a point, on speakers other than the one that it heard.
    expect_true "$(errors out/model) <= $before + 3"

    first_seconds 25
    expect_status 0 "$amtrain" adapt few --model $stock -o out
    expect_text 'diagonal matrix, and no MAP' out/adaptation.txt
    # The first cepstrum is moved too, though a few of its variances are as good as zero.
    awk 'NR == 4 { exit ($1 - 1) ^ 2 < 1e-4 }' out/mllr_matrix
    cmp $stock/sendump out/model/sendump
    cmp $stock/feat.params out/model/feat.params
}

test_the_mllr_file_does_what_the_adapted_model_does() {
    make_clean
    convert_audio wav with_sox '' 'pitch 250'
    local model
    expect_status 0 "$amtrain" train clean -o tied "${quick[@]}" --set model.type=ptm --set model.densities=8
    for model in expected/model tied/model; do
        expect_status 0 "$amtrain" adapt p --model $model -o out --set adapt.method=mllr
        expect_true "$(sed -E 's/.* (-[0-9.]+) before and (-[0-9.]+) after/\1 + 0.3 < \2/' out/adaptation.txt)"
        decode out/model >adapted
        decode $model -mllr out/mllr_matrix >mapped
        decode $model >plain
        paste adapted mapped plain | awk '{ near += ($1 - $2) ^ 2; far += ($1 - $3) ^ 2 } END { print near, far; exit !(near * 100 < far) }'
    done
    expect_status 0 mpirun --oversubscribe -n 3 "$amtrain" adapt p --model tied/model -o ranks --set adapt.method=both
    expect_status 0 "$amtrain" adapt p --model tied/model -o out --set adapt.method=both
    expect_same_model out ranks
    expect_status 0 "$amtrain" adapt p --model tied/model -o out --set adapt.method=map
    [[ ! -e out/mllr_matrix ]]
}

# decode MODEL OPTION...: prints the score of each training utterance of ./p.
decode() {
    pocketsphinx_batch -hmm "$@" -dict "$words" -lm p/etc/demo.lm -ctl "$list" -adcin yes -adchdr 44 -cepdir p/wav -cepext .wav -hyp heard -logfn decoder.log >/dev/null
    sed 's/.* //; s/)//' heard
}

test_no_model_is_lost() {
    make_clean
    cp -r expected/model before
    expect_status 1 "$amtrain" adapt p --model expected/model -o expected
    expect_text 'would be replaced'
    expect_status 1 "$amtrain" train p --model expected/model -o expected
    expect_status 1 "$amtrain" adapt p --model before -o expected
    expect_text 'holds a model that this command did not make'
    diff -r before expected/model
    expect_status 1 "$amtrain" adapt p --model nowhere -o out
    expect_text 'nowhere has no file mdef'
}

test_training_goes_on_from_a_given_model() {
    make_clean
    expect_status 0 "$amtrain" train p --model expected/model -o out "${quick[@]}"
    local first='map(select(.event == "pass"))[0].loglik_per_frame' usual
    expect_decoding 60
    expect_status 0 "$amtrain" train p --model expected/model -o out "${quick[@]}"
    expect_text 'resuming after pass'

    echo 'stages: [mixtures]' >p/amtrain.yaml
    expect_status 1 "$amtrain" train p -o more
    expect_text 'monophones must be the first stage'
    expect_status 0 "$amtrain" train p --model expected/model -o out --set model.densities=4
    expect_no_text 'resuming'
    usual=$(jq .loglik_per_frame expected/status.json)
    expect_json out/status.json ".densities == 4 and .loglik_per_frame > $usual"
    expect_true "$(jq -s ".[(map(.event) | rindex(\"start\")):] | $first" out/events.jsonl) > $usual - 0.5"
    cmp expected/model/feature_transform out/model/feature_transform
    cmp expected/model/mdef out/model/mdef
    expect_decoding 60
}

test_training_starts_from_the_stock_model() {
    need_real_corpus an4
    expect_status 0 "$amtrain" train "$corpus" --model $stock -o out --set recipe=fast --set model.type=continuous
    expect_text '^-feat 1s_3c$' out/model/feat.params
    expect_true "$(errors out/model) < 120"
}

test_a_given_models_padding_and_streams_are_understood() {
    make_clean --set model.densities=8
    echo 'stages: [mixtures]' >p/amtrain.yaml
    expect_status 0 "$amtrain" train p --model expected/model -o out --set model.densities=16 --set train.frames_per_density=2
    expect_status 0 "$amtrain" train p --model expected/model -o out --set model.type=ptm
    expect_decoding 60

    expect_status 0 "$amtrain" train clean -o tied --set model.type=ptm --set model.streams=27-38/1-12/14-25
    expect_refusal 'another type' --model tied/model --set model.type=semi
    expect_status 0 "$amtrain" train p --model tied/model -o out
    expect_text '^-svspec 27-38/1-12/14-25$' out/model/feat.params
    expect_json out/status.json ".loglik_per_frame > $(jq .loglik_per_frame tied/status.json) - 1"
}
