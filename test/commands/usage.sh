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

test_a_beginners_mistakes_are_named() {
    mkdir -p my/anna run
    echo 'hello HH AH L OW' >my/words.dic
    sox -n -r 16000 my/anna/1.wav synth 1 whitenoise
    local status arguments message
    while IFS='|' read -r status arguments message; do
        # shellcheck disable=SC2086 # several words
        expect_status "$status" "$amtrain" $arguments
        expect_text "$message"
    done <<'END'
2|train my out|-o is missing; usage: amtrain train PROJECT
2|train -o out|the corpus's folder is missing
2|train my too -o out|'too' is one argument too many
2|doctor my|'my' is one argument too many
2|evaluate my -o out|--model is missing
2|init my -o out|-o is not for this command
2|train my -o out -xy|the option '-x' is unknown
2|train my -o out --recipe=best|'--recipe=best' is unknown.* --set KEY=VALUE
2|train my --print-out=out|'--print-out=out' is unknown
1|check my/words.dic|PROJECT should be the corpus's folder, or a YAML file
1|check my/anna|name one with --set corpus.dictionary=FILE
1|align my --model run -o out|run has no file mdef; give --model a Sphinx model's own folder
1|check my|'anna/1' has no transcript in my/anna/1.txt
END
    expect_no_text 'never spoken'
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
