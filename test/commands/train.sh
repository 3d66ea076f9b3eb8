# shellcheck shell=bash disable=SC2016 # $ in jq programs
# `amtrain train`, as users meet it.
. "${root:?}/test/support/harness.sh"

passes_of() {
    jq -sc "[.[] | select(.event == \"pass\") | $2]" "$1/events.jsonl"
}

test_a_run_writes_its_model_status_and_events_and_nothing_else() {
    copy_small_corpus
    find project | sort >before
    expect_status 0 "$amtrain" train project -o out --set model.senones=160 --set model.densities=5
    find project | sort | diff before -
    [[ $(cd out/model && echo *) == 'feat.params feature_transform mdef means mixture_weights noisedict transition_matrices variances' ]]
    expect_json out/status.json '.state == "finished" and .senones == 160 and .densities == 5 and .utterances_used == 60
        and .utterances_skipped == 0 and .frames > 10000 and .loglik_per_frame < 0 and .seconds > 0'
    expect_json out/status.json ".passes == ($(passes_of out .) | length)"
    [[ $(passes_of out .densities | jq -c unique) == '[1,2,4,5]' ]]
    [[ $(jq -r 'select(.event == "stage") | .stage' out/events.jsonl | xargs) == \
        'features monophones align trees mixtures lda mllt trees mllt mixtures mixtures writing' ]]
    expect_text 'mixtures pass 1, 160 senones x 5: log-likelihood -[0-9.]+ per frame'
    expect_no_text $'\r|\033'
    for key in samprate frate wlen nfft alpha nfilt lowerf upperf transform lifter ncep ceplen remove_noise \
        remove_silence dither feat agc cmn cmninit varnorm; do
        expect_text "^-$key [^ ]+$" out/model/feat.params
    done
}

test_the_mdef_covers_triphones_that_were_never_spoken() {
    need_small_corpus
    expect_status 0 "$amtrain" train "$small" -o out
    local n
    n=$(wc -l <"$small/etc/demo.phone")
    expect_text "^$(((n - 1) * n * n * 4)) n_tri$" out/model/mdef
    awk -v ci=$((3 * n)) 'NF == 10 && $2 != "-" && ($7 < ci || $8 < ci || $9 < ci) { exit 1 }' out/model/mdef
}

test_likelihood_never_falls_at_one_size() {
    need_small_corpus
    expect_status 0 "$amtrain" train "$small" -o out --set recipe=sphinxtrain --set model.densities=4
    passes_of out '{pass, loglik_per_frame}' >passes
    expect_json passes 'length > 15 and ([range(1; length) as $i
        | .[$i].pass == 1 or .[$i].loglik_per_frame > .[$i - 1].loglik_per_frame - 1e-4] | all)'
}

test_convergence_keeps_to_its_threshold_and_limits() {
    need_small_corpus
    local train=("$amtrain" train "$small" --set model.densities=1) monophones='select(.stage == "monophones")'
    expect_status 0 "${train[@]}" -o least --set train.convergence=100 --set train.min_passes=4
    [[ $(passes_of least "$monophones | .pass") == '[1,2,3,4]' ]]
    expect_status 0 "${train[@]}" -o most --set train.convergence=0 --set train.max_passes=3
    [[ $(passes_of most "$monophones | .pass") == '[1,2,3]' ]]
    expect_status 0 "${train[@]}" -o between --set train.convergence=0.3 --set train.max_passes=50
    passes_of between "$monophones | .loglik_per_frame" >passes
    expect_json passes '[range(1; length) as $i | .[$i] - .[$i - 1]] | length > 2 and last <= 0.3 and (.[:-1] | min) > 0.3'
}

test_a_yaml_file_can_name_the_parts() {
    need_small_corpus
    mkdir -p elsewhere/lists
    cp "$root/conf/example.yaml" elsewhere/
    cp "$small/etc/demo_train.fileids" elsewhere/lists/recordings.txt
    cp "$small/etc/demo_train.transcription" elsewhere/lists/transcripts.txt
    cp "$small/etc/demo.dic" elsewhere/lexicon.txt
    ln -s "$small/wav" elsewhere/recordings
    expect_status 0 "$amtrain" train elsewhere/example.yaml -o named
    expect_status 0 "$amtrain" train "$small" -o found --set model.senones=150 --set model.densities=4 --set train.max_passes=6
    expect_same_model named found
}

test_fillers_and_variants_are_trained() {
    copy_small_corpus
    echo '[noise] +NOISE+' >>project/etc/demo.filler
    echo '+NOISE+' >>project/etc/demo.phone
    sed -i 's/^<s> [a-z]*/& [noise]/' project/etc/demo_train.transcription
    expect_status 0 "$amtrain" train project -o one
    expect_text '^\+NOISE\+ - - - filler' one/model/mdef
    expect_no_text '^[^ ]+ (\+NOISE\+|[^ ]+ \+NOISE\+) ' one/model/mdef
    expect_text '^\[noise\] \+NOISE\+$' one/model/noisedict

    # With wrong first pronunciations, only the search over all of them fits the speech.
    sed -i -E 's/^([a-m][a-z]*) (.*)/\1 z i: z\n\1(2) \2/' project/etc/demo.dic
    expect_status 0 "$amtrain" accumulate project --model one/model -o all
    expect_status 0 "$amtrain" accumulate project --model one/model -o first --set search.all_pronunciations=no --set train.max_skipped=1
    expect_json all/status.json ".loglik_per_frame > $(jq .loglik_per_frame first/status.json) + 1"
}

test_an_utterance_that_does_not_align_is_retried_with_a_wider_beam() {
    need_small_corpus
    expect_status 0 "$amtrain" train "$small" -o out --set model.densities=1
    local accumulate=("$amtrain" accumulate "$small" --model out/model --set search.beam=0.1 --set train.max_skipped=1)
    expect_status 0 "${accumulate[@]}" -o narrow --set search.retry_beam=none
    expect_json narrow/status.json '.utterances_skipped > 0'
    expect_text 'skipping [a-z0-9]+/train-[0-9]+: the recording cannot be aligned'
    expect_text 'cannot be aligned' narrow/skipped.tsv
    expect_status 1 "${accumulate[@]}" -o strict --set search.retry_beam=none --set train.max_skipped=0
    expect_text 'more than the share of 0 that train.max_skipped allows.*cannot be aligned'
    expect_status 0 "${accumulate[@]}" -o retried
    expect_json retried/status.json '.utterances_skipped == 0'
}

test_a_skipped_utterance_is_named_and_too_many_fail_the_run() {
    copy_small_corpus
    local long
    long=$(printf 'twenty hundred %.0s' {1..40})
    sed -i "3s/<s>/<s> $long/" project/etc/demo_train.transcription
    expect_status 0 "$amtrain" train project -o out
    expect_text "transcription:3: the recording is too short for its transcript: 'm3/train-2'"
    expect_json out/status.json '.utterances_used == 59 and .utterances_skipped == 1'
    expect_text '^m3/train-2	' out/skipped.tsv
    [[ $(jq -r 'select(.event == "skip") | .utterance' out/events.jsonl) == m3/train-2 ]]

    sed -i "4,20s/<s>/<s> $long/" project/etc/demo_train.transcription
    expect_status 1 "$amtrain" train project -o lost
    expect_text '18 of 60 utterances cannot be used, more than the share of 0.25 that train.max_skipped allows'
    expect_json lost/status.json '.state == "failed" and (.message | test("too short"))'
    [[ ! -e lost/model && $(wc -l <lost/skipped.tsv) == 18 ]]
}

test_features_that_are_no_numbers_never_reach_the_model() {
    need_small_corpus
    run_sphinx_fe "$small" demo mfc
    printf '\377\377\377\377' | dd of=mfc/m2/train-1.mfc bs=4 seek=500 conv=notrunc status=none
    expect_status 0 "$amtrain" train "$small" -o out --set corpus.features=mfc
    expect_text 'm2/train-1.mfc: .*no numbers'
    "$sphinxtrain_bin/printp" -gaufn out/model/means >means 2>&1
    expect_text '^mgau 100$' means
    expect_no_text 'nan|inf' means
}

test_files_added_to_the_model_folder_survive_a_new_model() {
    need_small_corpus
    expect_status 0 "$amtrain" train "$small" -o out --set model.densities=1
    mkdir out/model/notes
    echo mine | tee out/model/notes/first out/model/sendump >out/model/words.dic
    expect_status 0 "$amtrain" train "$small" -o out --set model.densities=2
    [[ $(cat out/model/notes/first out/model/words.dic | xargs) == 'mine mine' && ! -e out/model/sendump ]]

    mkdir other
    cp -r out/model other/
    expect_status 1 "$amtrain" train "$small" -o other
    expect_text 'other/model holds a model'
    expect_same_model out other
}

test_a_terminal_gets_a_progress_bar() {
    need_small_corpus
    local train
    printf -v train '%q ' "$amtrain" train "$small" --set train.min_passes=60 --set train.max_passes=60
    for launcher in env 'mpirun --oversubscribe -n 2'; do
        rm -rf out
        TERM=xterm expect_status 0 script -qec "$launcher $train -o out" /dev/null
        expect_text '\[[#-]{20}\] +[0-9]+% [a-z]+ x[0-9]+ pass [0-9]+  loglik -[0-9.]+  [0-9:]+ left'
        expect_no_text 'pass 1, '
    done
}

test_workers_need_no_files() {
    need_small_corpus
    expect_status 0 "$amtrain" train "$small" -o alone
    expect_status 0 mpirun --oversubscribe -n 1 "$amtrain" train "$small" -o shared : -n 2 "$amtrain" train no-project -o no-out
    expect_json shared/status.json '[.ranks[].items > 0] == [true, true, true]'
    expect_same_model alone shared
    [[ ! -e no-out ]]
}
