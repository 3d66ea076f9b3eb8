# shellcheck shell=bash
# Error rates through stock PocketSphinx.
. "${root:?}/test/support/harness.sh"

# expect_error_rate OUT CORPUS MOST
expect_error_rate() {
    local line
    line=$("$shared/tools/score" "$1/model" "$2")
    echo "$line"
    expect_true "$(cut -d' ' -f2 <<<"$line") <= $3"
}

test_an4_with_the_default_recipe() {
    need_real_corpus an4
    expect_status 0 mpirun --oversubscribe -n 2 "$amtrain" train "$corpus" -o out
    expect_error_rate out "$corpus" 14.0
}

test_libri_is_no_worse_than_sphinxtrain_at_the_same_size() {
    need_real_corpus libri
    expect_status 0 "$amtrain" train "$corpus" -o out --set model.senones=1000 --set model.densities=16
    expect_json out/status.json '.senones == 1000 and .densities == 16 and .utterances_used == 1253'
    expect_error_rate out "$corpus" 43.6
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
