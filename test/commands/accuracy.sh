# shellcheck shell=bash
# Error rates through stock PocketSphinx.
. "${root:?}/test/support/harness.sh"

# expect_error_rate OUT CORPUS MOST, with words that sound the same counted as one.
expect_error_rate() {
    local line
    line=$("$shared/tools/score" "$1/model" "$2")
    echo "$line"
    expect_true "${line##* } <= $3"
}

test_an4_with_the_default_and_best_recipes() {
    need_real_corpus an4
    expect_status 0 mpirun --oversubscribe -n 2 "$amtrain" train "$corpus" -o out
    expect_error_rate out "$corpus" 9.0
    expect_status 0 "$amtrain" train "$corpus" -o out --set recipe=best
    expect_error_rate out "$corpus" 6.9
}

test_an4_as_ptm_and_semi_continuous_is_no_worse_than_sphinxtrain() {
    need_real_corpus an4
    expect_status 0 "$amtrain" train "$corpus" -o out --set model.type=ptm --set model.senones=200 --set model.densities=64
    expect_error_rate out "$corpus" 14.9
    expect_status 0 "$amtrain" train "$corpus" -o out --set model.type=semi --set model.senones=200 --set model.densities=256
    expect_error_rate out "$corpus" 16.1
}

test_libri_with_the_default_recipe() {
    need_real_corpus libri
    expect_status 0 "$amtrain" train "$corpus" -o out
    expect_json out/status.json '.utterances_skipped < 12'
    expect_error_rate out "$corpus" 36.5
}

test_every_topology_and_recipe_gives_a_model_that_decodes() {
    need_small_corpus
    local settings setting arguments result
    for settings in recipe=default recipe=fast 'recipe=sphinxtrain model.densities=1 model.senones=1' model.skips=yes \
        model.states=5 'model.states=5 model.skips=yes' 'frontend.ncep=10 frontend.cmn=none frontend.dither=yes' \
        'frontend.varnorm=yes train.variance_floor=1e-3'; do
        arguments=()
        for setting in $settings; do arguments+=(--set "$setting"); done
        expect_status 0 "$amtrain" train "$small" -o out "${arguments[@]}"
        result=$(word_error_rate out/model "$small" demo .)
        echo "$settings: $result"
        expect_true "${result%% *} < 50" # three minutes of speech; a broken model gets every word wrong
        expect_no_text ERROR decoder.log
    done
}
