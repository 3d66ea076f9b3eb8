# shellcheck shell=bash
# The command line, and the docs that are made from it.
. "${root:?}/test/support/harness.sh"

test_bad_usage_exits_with_2() {
    for arguments in '' train 'train project' 'train a b -o out' 'train project -o' 'train project -o out --fast' \
        'evaluate project -o out' 'evaluate project --model m' \
        'accumulate project -o out' 'init project --model m' 'align project -o out' 'adapt project --model m' 'train project -o out --set recipe' status; do
        # shellcheck disable=SC2086 # several words
        expect_status 2 "$amtrain" $arguments
        expect_text '^amtrain: '
    done
    expect_status 2 "$amtrain" trian project -o out
    expect_text "did you mean 'train'"
    [[ ! -e out ]]
}

test_bad_input_exits_with_1_and_is_reported_once() {
    need_small_corpus
    expect_status 1 mpirun --oversubscribe -n 3 "$amtrain" train "$small" -o out --set model.density=4
    [[ $(grep -c "did you mean 'model.densities'" log) == 1 ]]
    printf 'model:\n  senones: lots\n' >p.yaml
    expect_status 1 "$amtrain" train p.yaml -o out
    expect_text "p.yaml:2: model.senones cannot be 'lots'"
    expect_json out/status.json '.state == "failed"'
    expect_status 1 "$amtrain" train missing -o out
    expect_text 'missing: No such file'
}

test_settings_that_cannot_work_are_refused_before_training() {
    need_small_corpus
    local setting cure
    while read -r setting cure; do
        expect_status 1 "$amtrain" train "$small" -o out --set "$setting"
        expect_text "$cure"
        expect_no_text 'stage features'
    done <<'END'
model.senones=32766 set model.senones to [0-9]+ or less
frontend.nfft=256 set it to 512
frontend.upperf=9000 at most 8000
frontend.nfilt=128 lower frontend.nfilt
END
}

test_help_and_the_reference_page_list_every_setting() {
    expect_status 0 "$amtrain" --help
    "$amtrain" --reference >reference
    sed -n '/^## Reference$/,$p' "$root/docs/settings.md" | tail -n +2 | diff - reference
    [[ $(grep -c '^| `' reference) == $(grep -cE '^  [a-z_.]+=' log) ]]
    expect_text '^  model.densities=auto '
}
