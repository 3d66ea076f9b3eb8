# shellcheck shell=bash disable=SC2154,SC2119,SC2016 # variables come from support/; Perl's variables; make_clean needs no options
# The types of model, and the stages that make them.
. "${root:?}/test/support/corpus.sh"

test_every_type_and_feature_decodes_and_reads_back() {
    need_small_corpus
    local expected settings setting arguments result
    while read -r expected settings; do
        arguments=()
        for setting in $settings; do arguments+=(--set "$setting"); done
        expect_status 0 "$amtrain" train "$small" -o out "${arguments[@]}"
        result=$(word_error_rate out/model "$small" demo .)
        echo "$settings: $result"
        expect_true "${result%% *} < 50"
        expect_no_text ERROR decoder.log
        { cat out/model/feat.params && ls out/model && grep -a n_tri out/model/mdef; } | paste -sd, | tr ' ' = >facts
        expect_text "$expected" facts
        expect_status 0 "$amtrain" accumulate "$small" --model out/model -o counts "${arguments[@]}"
        expect_json counts/status.json "(.loglik_per_frame - $(jq .loglik_per_frame out/status.json) | fabs) < 1.5"
    done <<END
feat=1s_3c.*feature_transform recipe=best
feat=1s_4c.*feature_transform frontend.feat=1s_4c model.dimensions=25
feat=1s_c_d_dd.*feature_transform frontend.feat=1s_c_d_dd
feat=s3_1x39 frontend.feat=s3_1x39 recipe=sphinxtrain model.densities=1
feat=1s_c_d_ld_dd frontend.feat=1s_c_d_ld_dd recipe=sphinxtrain model.densities=1 search.viterbi=yes
,0=n_tri model.triphones=no
feature_transform.*sendump model.type=ptm frontend.feat=1s_3c
svspec=0-19/20-38,.*feat.params,mdef.*sendump model.type=semi recipe=best model.streams=0-19/20-38
svspec=1-12/14-25/0,13,26/27-38,.*feat.params,mdef model.type=ptm model.streams=1-12/14-25/0,13,26/27-38
feat=s2_4x.*feat.params,mdef.*sendump model.type=semi model.densities=100
feat=s2_4x.*sendump model.type=ptm
svspec=0-11/12-23/24-35, model.type=ptm frontend.ncep=12
END
}

test_what_pocketsphinx_could_not_load_is_refused() {
    make_clean
    expect_refusal 'needs 4 densities' --set model.type=ptm --set model.densities=3
    expect_refusal 'of 13 cepstra only' --set frontend.feat=s3_1x39 --set frontend.ncep=10
    expect_refusal 'cannot divide transformed' --model expected/model --set model.type=ptm --set model.streams=0-12/13-25
    expect_refusal 'only ptm and semi' --set frontend.feat=s2_4x
    expect_refusal 'each dimension under 39' --set model.type=semi --set model.streams=0-12/13-39
    expect_refusal 'spliced frames need an `lda` stage' --set recipe=sphinxtrain --set frontend.feat=1s_3c
    echo 'stages: [monophones, mixtures, trees]' >p/amtrain.yaml
    expect_refusal 'stage 3 is trees, which needs a continuous model' --set model.type=semi
    echo 'stages: [monophones, trees]' >p/amtrain.yaml
    expect_refusal 'made by a `mixtures` stage' --set model.type=ptm
}

test_trees_ask_only_the_users_questions() {
    make_clean
    local options=(--set trees.questions=questions --set trees.word_position=no --set trees.min_frames=5)
    printf '%s\n' WDBNDRY_B '# a comment' 'AFTER_SILENCE_L SIL nosuchphone' >questions
    expect_status 0 "$amtrain" train p -o out "${quick[@]}" "${options[@]}" --set model.senones=400
    expect_text "questions:3: 'nosuchphone' is not a phone"
    # Whether silence comes before decides every senone, and does make a difference.
    awk '$4 ~ /^[besi]$/ { key = $1 " " ($2 == "SIL"); unit = $7 " " $8 " " $9; if (key in seen && seen[key] != unit) exit 1; seen[key] = unit; units[unit]; bases[$1] }
        END { exit length(units) < length(bases) + 5 }' out/model/mdef

    echo 'BEFORE_SILENCE_R SIL' >questions
    expect_status 0 "$amtrain" train p -o out "${quick[@]}" "${options[@]}" --set model.senones=400
    expect_text 'stage trees'
    echo 'NASALS' >questions
    expect_refusal "questions:1: the question 'NASALS' has no phones" "${options[@]}"
    echo 'NASALS MM NN' >questions
    expect_refusal "no question about the dictionary's phones" "${options[@]}"
}

test_mmi_keeps_the_model_from_before_unless_held_out_speakers_gain() {
    need_real_corpus an4
    local train=("$amtrain" train "$corpus" --set recipe=best --set train.max_passes=3)
    expect_status 0 "${train[@]}" -o gains --set mmi.passes=1
    expect_text 'held-out frames in the right phone: [0-9.]+% after [0-9.]+%$'
    expect_status 0 "$amtrain" train "$corpus" -o plain --set train.max_passes=3
    cmp -s plain/model/means gains/model/means && fail 'the update was not kept'

    cp -r gains loses
    expect_status 0 "${train[@]}" -o loses --set mmi.boost=10 --set mmi.damping=0.5 --set mmi.smoothing=1 --set mmi.acoustic_scale=0.01 --set mmi.beam=0.1
    expect_text 'the model from before is kept'
    expect_same_model plain loses
}

test_other_speakers_redo_only_mmi() {
    make_clean
    mkdir k
    cp "$words" k/lexicon.txt
    list_utterances | awk -F'\t' '{ print $2, "../clean/wav/" $1 ".wav" >"k/wav.scp"; print $2, $4 >"k/text"; print $2, $3 >"k/utt2spk" }'
    expect_status 0 "$amtrain" train k -o out "${quick[@]}" --set recipe=best
    sed -i 's/ .*/ one/' k/utt2spk
    expect_status 0 "$amtrain" train k -o out "${quick[@]}" --set recipe=best
    expect_text 'resuming after pass [0-9]+, at the end of stage 10'
    expect_text 'held-out frames'
}
