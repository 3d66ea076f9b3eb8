# shellcheck shell=bash
# Agreement with Debian's sphinx_fe, bw and norm.
. "${root:?}/test/support/harness.sh"

# Fails unless the cepstra of $1 agree under the options that follow.
expect_same_cepstra() {
    local wav=$1 difference key options=()
    local -A values=([-lowerf]=130 [-upperf]=6800 [-nfilt]=25 [-transform]=dct [-lifter]=22 [-remove_noise]=no)
    while (($# > 1)); do
        values[$2]=$3
        shift 2
    done
    for key in "${!values[@]}"; do options+=("$key" "${values[$key]}"); done
    expect_status 0 sphinx_fe -i "$wav" -o theirs.mfc -mswav yes -remove_silence no "${options[@]}"
    difference=$("$tools/compare_cepstra" "$wav" theirs.mfc "${options[@]}")
    echo "$difference: $wav ${options[*]}"
    expect_true "$difference < 1e-4"
}

test_cepstra_agree_with_sphinx_fe_under_every_option() {
    need_small_corpus
    local wav=$small/wav/m1/train-0.wav
    expect_same_cepstra "$wav"
    expect_same_cepstra "$wav" -remove_noise yes
    expect_same_cepstra "$wav" -lowerf 20 -upperf 7800
    expect_same_cepstra "$wav" -transform legacy -lifter 0 -nfilt 40 -lowerf 133.33334 -upperf 6855.4976
    expect_same_cepstra "$wav" -transform htk -lifter 13 -ncep 20
    expect_same_cepstra "$wav" -round_filters no -unit_area no -remove_dc yes -alpha 0
    expect_same_cepstra "$wav" -doublebw yes -upperf 6000
    expect_same_cepstra "$wav" -frate 125 -wlen 0.0200625 -nfft 1024
    sox "$wav" -r 8000 telephone.wav
    expect_same_cepstra telephone.wav -samprate 8000 -nfft 256 -nfilt 15 -lowerf 200 -upperf 3500 -remove_noise yes
}

test_frame_counts_agree_with_sphinx_fe_at_every_boundary() {
    need_small_corpus
    for samples in 2169 2170 2171 2809 2810 2811 2969 2970 2971; do
        sox "$small/wav/m1/train-0.wav" cut.wav trim 5000s "${samples}s"
        expect_same_cepstra cut.wav
    done
}

test_cepstra_of_real_speech_agree_with_sphinx_fe() {
    need_real_corpus an4
    mapfile -t ids < <(awk 'NR % 50 == 0' "$corpus/etc/an4_train.fileids")
    for id in "${ids[@]}"; do
        expect_same_cepstra "$corpus/wav/$id.wav" -remove_noise yes
        expect_same_cepstra "$corpus/wav/$id.wav" -lowerf 20 -upperf 7800
    done
}

# normalise COUNTS MODEL: the model that norm makes, in the folder of the counts.
normalise() {
    "$sphinxtrain_bin/norm" -accumdir "$1" -meanfn "$1/means" -varfn "$1/variances" \
        -mixwfn "$1/mixture_weights" -tmatfn "$1/transition_matrices" \
        -inmeanfn "$2/means" -invarfn "$2/variances" >"$1/norm.log" 2>&1
    cp "$2/mdef" "$1/"
}

# expect_same_pass PROJECT NAME DENSITIES SETTING...: trains a model, then runs one more pass with
# amtrain and with bw, on the same .mfc files.
expect_same_pass() {
    local common=("$1" --set recipe=sphinxtrain --set corpus.features=mfc) frames loglik differences
    run_sphinx_fe "$1" "$2" mfc
    expect_status 0 "$amtrain" train "${common[@]}" -o trained --set "model.densities=$3" "${@:4}"
    expect_status 0 "$amtrain" accumulate "${common[@]}" --model trained/model -o ours
    run_bw "$1" "$2" mfc trained/model "$3" theirs >bw.log
    read -r frames loglik < <(awk '$1 == "overall>" { print $3, $5 }' bw.log)
    expect_json ours/status.json ".frames == $frames and (.loglik_per_frame - ($loglik) | fabs) < 0.001"

    normalise ours trained/model
    normalise theirs trained/model
    differences=$("$tools/compare_models" theirs ours)
    echo "$differences"
    read -r means variances weights transitions <<<"$differences"
    expect_true "$means < 1e-3 && $variances < 2e-3 && $weights < 1e-4 && $transitions < 1e-4"
    # The comparison can tell models apart: the pass itself moves the means much further.
    differences=$("$tools/compare_models" theirs trained/model)
    expect_true "${differences%% *} > 0.02"
}

test_accumulate_agrees_with_bw_on_real_speech() {
    need_real_corpus an4
    expect_same_pass "$corpus" an4 8 --set train.max_passes=3 --set train.frames_per_density=20
}

test_accumulate_agrees_with_bw_on_synthetic_speech() {
    need_small_corpus
    expect_same_pass "$small" demo 3 --set train.max_passes=2 --set train.variance_smoothing=30 --set train.frames_per_density=20
}

test_accumulate_agrees_with_bw_on_five_states_with_skips() {
    need_real_corpus an4
    expect_same_pass "$corpus" an4 2 --set train.max_passes=2 --set model.states=5 --set model.skips=yes
}
