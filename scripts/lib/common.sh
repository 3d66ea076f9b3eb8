# shellcheck shell=bash
# What the scripts and the tests share. The caller sets $root to the top of the checkout.

amtrain=${AMTRAIN:-${root:?}/build/amtrain}
shared=$root/../shared
sphinxtrain_bin=/usr/lib/sphinxtrain
export amtrain shared sphinxtrain_bin

# Containers and CI run as root, which mpirun refuses unless told twice.
if [[ $EUID == 0 ]]; then
    export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
fi

# word_error_rate MODEL PROJECT NAME WORK: decodes the project's test set with PocketSphinx, and
# prints the percentage, the errors and the words.
word_error_rate() {
    local stem=$2/etc/$3
    pocketsphinx_batch -hmm "$1" -dict "$stem.dic" -lm "$stem.lm" -ctl "${stem}_test.fileids" \
        -adcin yes -adchdr 44 -cepdir "$2/wav" -cepext .wav -lw 10 -wip 0.2 -beam 1e-80 -wbeam 1e-40 \
        -hyp "$4/heard" -logfn "$4/decoder.log" >/dev/null 2>&1 || {
        echo "PocketSphinx failed; see $4/decoder.log" >&2
        return 1
    }
    sed 's/([^()]*)$//; s#</*s>##g' "${stem}_test.transcription" | paste - <(sed 's/([^()]*)$//' "$4/heard") |
        awk -F'\t' '
            function least(a, b) { return a < b ? a : b }
            {
                n = split($1, said, " "); m = split($2, heard, " ")
                for (i = 0; i <= n; i++)
                    for (j = 0; j <= m; j++)
                        d[i, j] = i * j == 0 ? i + j : least(d[i - 1, j - 1] + (said[i] != heard[j]),
                                                             least(d[i - 1, j], d[i, j - 1]) + 1)
                errors += d[n, m]; words += n
            }
            END { printf "%.1f %d %d\n", 100 * errors / words, errors, words }'
}

# run_bw PROJECT NAME FEATURES MODEL DENSITIES OUT [TYPE FEAT]: one pass of SphinxTrain's bw, with its
# scripts' beams. The log goes to standard output.
run_bw() {
    local stem=$1/etc/$2
    mkdir -p "$6"
    "$sphinxtrain_bin/bw" -moddeffn "$4/mdef" -ts2cbfn ".${7:-cont}." -meanfn "$4/means" -varfn "$4/variances" \
        -mixwfn "$4/mixture_weights" -tmatfn "$4/transition_matrices" -dictfn "$stem.dic" \
        -fdictfn "$stem.filler" -ctlfn "${stem}_train.fileids" -lsnfn "${stem}_train.transcription" \
        -cepdir "$3" -cepext mfc -accumdir "$6" -topn "$5" -varfloor 1e-4 -abeam 1e-90 -bbeam 1e-10 \
        -feat "${8:-1s_c_d_dd}" -ceplen 13 -agc none -cmn batch -varnorm no -timing no 2>&1
}

# run_sphinx_fe PROJECT NAME OUT: the training set's .mfc files, as SphinxTrain makes them.
run_sphinx_fe() {
    sphinx_fe -c "$1/etc/$2_train.fileids" -di "$1/wav" -ei wav -do "$3" -eo mfc -mswav yes \
        -lowerf 130 -upperf 6800 -nfilt 25 -transform dct -lifter 22 >/dev/null 2>&1
}
