# shellcheck shell=bash
# SphinxTrain's, Kaldi's and plain folders, unknown words, check and init.
. "${root:?}/test/support/corpus.sh"

# Gives ./p SphinxTrain's own configuration, from someone else's machine, edited by sed scripts.
configure() {
    local template
    template=$(dpkg -L sphinxtrain | grep etc/sphinx_train.cfg)
    cp "${template%/*}/feat.params" p/etc/
    sed -E -e 's#___DB_NAME___#demo#; s#___BASE_DIR___#C:/Users/someone/demo#' "$@" "$template" >p/etc/sphinx_train.cfg
}

add_perl() {
    configure -e '/^return 1/d'
    printf '%s\n' "$@" >>p/etc/sphinx_train.cfg
}

test_an_untouched_configuration_counts_as_unset_but_for_its_own_recipe() {
    make_clean
    configure
    expect_clean_model untouched
    expect_text "defaults apply where it equals SphinxTrain's template.* LO_FILT" last.log
    expect_no_text 'no effect' last.log
    configure -e 's/$/\r/' -e "s/'batch'/'current'/" -e '1s/^/\xEF\xBB\xBF# Jos\xE9\n/'
    expect_clean_model 'from Windows'
    configure
    expect_training 24 0 --set recipe=sphinxtrain
    expect_text "gives the files' places, and .*LO_FILT=130"
    expect_text '^-lowerf 130$' out/model/feat.params
}

# shellcheck disable=SC2016 # Perl's variables
test_what_the_user_changed_is_honoured_or_listed() {
    make_clean --set frontend.nfilt=30 --set model.senones=170 --set model.states=5 --set model.skips=yes
    mkdir p/lists
    mv "$list" p/lists/all.ctl
    mv "$words" p/etc/demo.lex
    mv p/wav p/audio
    configure -e 's/(NUM_FILT =) 25/\1 30/; s/(TIED_STATES =) 200/\1 170/; s/(STATESPERHMM =) 3/\1 5/' -e "s/(SKIPSTATE =) 'no'/\\1 'yes'/" \
        -e 's#(LISTOFFILES +=).*#\1 $CFG_BASE_DIR . "/lists/" . '"'all.ctl';#" -e 's#(CFG_DICTIONARY +=).*#\1 "${CFG_LIST_DIR}/$CFG_DB_NAME.lex";#' \
        -e 's#(WAVFILES_DIR =).*#\1 "C:/Users/someone/demo/audio";#' -e "s/(CFG_VTLN =) 'no'/\\1 'yes'/" -e 's/(FINAL_NUM_DENSITIES =) 8/\1 32/'
    expect_clean_model changed
    expect_text 'sphinx_train.cfg:[0-9]+: \$CFG_VTLN = yes' last.log
    expect_text 'FINAL_NUM_DENSITIES, as model.densities is set to 2' last.log
    expect_text "gives the files' places, and .*N_TIED_STATES=170" last.log

    configure -e 's/(NUM_FILT =) 25/\1 30/'
    printf '%s\n' '-lowerf 300' '-nfilt 40' >p/etc/feat.params
    expect_training 24 0
    [[ $(grep -E '^-(nfilt|lowerf) ' out/model/feat.params | xargs) == '-nfilt 30 -lowerf 300' ]]
    expect_text 'feat.params:2: -nfilt'
    fresh

    configure -e "s/(CD_TRAIN =) 'yes'/\\1 'no'/"
    expect_training 24 0
    expect_text '^0 n_tri$' out/model/mdef
    expect_decoding 90
    fresh

    echo 'PAUSE SIL' >p/etc/asked
    configure -e "s/^(.CFG_HMM_TYPE =) '.cont.'/\\1 '.ptm.'/; s/(CFG_(LDA_MLLT|MMIE|FORCEDALIGN) =) .no./\\1 'yes'/; s/(CFG_FEATURE =) .s2_4x./\\1 '1s_c_d_dd'/" \
        -e "s/(MAKE_QUESTS =) .yes./\\1 'no'/; s#(QUESTION_SET =).*#\\1 'etc/asked';#"
    expect_status 0 "$amtrain" train p -o out --set recipe=sphinxtrain --set train.max_passes=2
    [[ $(jq -r 'select(.event == "stage").stage' out/events.jsonl | xargs) == 'features monophones align lda mllt untied trees mixtures mmi writing' ]]
    expect_json out/status.json '.densities > 8'
    [[ -e out/model/sendump && -e out/model/feature_transform ]]
    rm p/etc/asked
    expect_refusal 'etc/asked'
}

# shellcheck disable=SC2016 # Perl's variables
test_perl_is_refused_just_where_it_could_change_a_setting() {
    make_clean
    add_perl 'use strict;' '$CFG_NPART = `nproc`;' 'system("touch ran");' 'if (-d "/x") { $CFG_QUEUE_NAME = "q"; }' '$DEC_CFG_NPART = 2 * 2;'
    expect_clean_model 'harmless Perl'
    [[ ! -e ran && ! -e p/ran ]]
    add_perl '' '$n = int(rand(5));' '$CFG_N_TIED_STATES = $n;'
    expect_refusal "sphinx_train.cfg:$(($(wc -l <p/etc/sphinx_train.cfg) - 1)): \\\$CFG_N_TIED_STATES depends on this line"
    add_perl 'require "local.cfg";'
    expect_refusal 'sphinx_train.cfg:[0-9]+: this line loads other code'
    configure -e "s/(FULLVAR =) 'no'/\\1 'yes'/"
    expect_refusal 'cannot load full covariances'
    configure -e 's/(NUM_FILT =) 25/\1 999/'
    expect_refusal 'sphinx_train.cfg:26: \$CFG_NUM_FILT: frontend.nfilt cannot be'
}

test_projects_with_only_mfc_files_and_frame_ranges() {
    make_clean
    run_sphinx_fe clean demo mfc
    rm -r expected
    expect_status 0 "$amtrain" train clean -o expected "${quick[@]}" --set corpus.features=mfc
    expect_text '^-lowerf 130$' expected/model/feat.params
    expect_text '^-remove_noise yes$' expected/model/feat.params
    rm -r p/wav
    cp -r mfc p/feat
    configure
    expect_clean_model 'only .mfc files'
    find p/wav -type l -delete
    cp -r mfc p/feat
    configure -e 's/(SRATE =) 16000.0/\1 8000/; s/(HI_FILT =) 6800/\1 3700/; /^.CFG_LIFTER/d'
    expect_training 24 0
    [[ $(grep -E '^-(nfilt|lowerf|upperf|lifter) ' out/model/feat.params | xargs) == '-nfilt 25 -lowerf 130 -upperf 3700 -lifter 0' ]]
    fresh

    local id first=0 n
    rm -r p/wav
    mkdir p/feat
    while read -r id; do
        n=$((($(stat -c %s "mfc/$id.mfc") - 4) / 52))
        tail -c +5 "mfc/$id.mfc" >>frames
        echo "all $first $((first + n - 1)) ${id#*/}"
        first=$((first + n))
    done <clean/etc/demo_train.fileids >"$list"
    { printf '%b' "$(printf '%08x' $((first * 13)) | sed -E 's/(..)(..)(..)(..)/\\x\4\\x\3\\x\2\\x\1/')" && cat frames; } >p/feat/all.mfc
    expect_clean_model 'ranges of one long file'
}

test_frame_ranges_of_audio() {
    make_clean
    sed -i 's/$/ 0 -1/' "$list"
    expect_clean_model 'whole ranges'
    sed -i '1s/$/ 10 -1/; 2s/$/ 5000 6000 train-1/' "$list"
    expect_training 23 1
    expect_text "for 'train-1': the part from 50.00 to 60.01 s is not within"
}

# Makes ./p a Kaldi recipe's folder, with the data in data/train.
as_kaldi() {
    local data=p/data/train
    rm -r p/etc
    mkdir -p $data p/data/local/dict
    list_utterances | sort -k2 | awk -F'\t' -v data=$data '{
        print $2, "wav/" $1 ".wav" >(data "/wav.scp"); print $2, $4 >(data "/text"); print $2, $3 >(data "/utt2spk") }'
    { echo '!SIL sil' && sed 's/([23])//' clean/etc/demo.dic; } >p/data/local/dict/lexicon.txt
    export scp=$data/wav.scp lexicon=p/data/local/dict/lexicon.txt
}

test_kaldi_folders() {
    make_clean
    as_kaldi
    expect_status 0 "$amtrain" check p/data/train
    expect_text '24 utterances, .* 10 speakers'
    expect_clean_model 'as a recipe has it'
    as_kaldi
    sed -i 's/ /\t/' p/data/train/* "$lexicon"
    expect_clean_model tabs
    as_kaldi
    sed 's/ / 1.0 /' "$lexicon" >"${lexicon%.txt}p.txt"
    rm "$lexicon"
    expect_clean_model lexiconp.txt
    as_kaldi
    mv p/data/train/* "$lexicon" p/
    rm p/utt2spk
    sed -i "s#wav/#$PWD/clean/wav/#" p/wav.scp
    expect_clean_model 'all in one folder'
    convert_audio flac with_sox '' ''
    as_kaldi
    sed -i -E 's/ (.*).wav/ flac -c -d -s \1.flac |/' "$scp"
    expect_clean_model 'flac pipes'
    as_kaldi
    mv p/wav 'p/my wav'
    sed -i -E '1p; s/ (.*)/ sox "my \1" -r 16000 -c 1 -b 16 -t wav - |/' "$scp"
    sed -i '1d; 2p' "$scp"
    expect_clean_model 'sox pipes, with quotes and a repeated line'
    convert_audio sph with_sox '' 'remix 0 1'
    as_kaldi
    sed -i -E 's# (.*).wav# /tools/sph2pipe -f wav -p -c 2 \1.sph |#' "$scp"
    expect_clean_model 'one channel through sph2pipe'
    as_kaldi
    : >p/data/train/segments
    expect_refusal 'segments has no usable segment'

    local id name files=() at=0 n
    as_kaldi
    while IFS=$'\t' read -r id name _; do
        n=$(soxi -s "clean/wav/$id.wav")
        awk -v name="$name" "BEGIN { printf \"%s all %.7f %.7f\\n\", name, $at / 16000, ($at + $n) / 16000 }"
        files+=("clean/wav/$id.wav") at=$((at + n))
    done < <(list_utterances) >p/data/train/segments
    sox "${files[@]}" p/all.wav
    echo 'all all.wav' >"$scp"
    expect_clean_model 'segments of one recording'
}

test_other_commands_in_wav_scp_are_refused_and_never_run() {
    make_clean
    # shellcheck disable=SC2016 # must stay text
    for command in 'touch ran |' 'flac -c -d -s $(touch ran) |' 'cat a.wav; touch ran |' 'sox a.wav -t wav - speed 0.9 |' 'flac -cds a.flac | sox - -t wav - |'; do
        as_kaldi
        awk -v command="$command" 'NR == 3 { $2 = command } 1' "$scp" >changed
        mv changed "$scp"
        expect_refusal 'wav.scp:3: .* is not a plain conversion of one file'
    done
    [[ -z $(find . -name ran) ]]
}

# as_folder ENDING: a transcript beside each recording.
as_folder() {
    local id said
    rm -r p
    mkdir p
    cp clean/etc/demo.dic p/words.dict
    while IFS=$'\t' read -r id _ _ said; do
        mkdir -p "p/${id%/*}"
        cp -P "clean/wav/$id.wav" "p/$id.wav"
        echo "$said" >"p/$id.$1"
    done < <(list_utterances)
}

test_folders_of_recordings() {
    make_clean
    as_folder txt
    expect_status 0 "$amtrain" check p
    expect_text '24 utterances, .* 10 speakers'
    echo junk >p/m1/._train-0.wav
    expect_clean_model .txt
    as_folder lab
    sed -i 's/ /\r\n/' p/*/*.lab
    expect_clean_model '.lab, of several lines'
    as_folder txt
    rm p/m1/train-0.wav
    echo 'About this corpus' >p/README.txt
    expect_training 23 1
    expect_text "train-0.txt:1: there is no recording 'm1/train-0'"
    fresh

    local id name speaker said
    rm -r p
    mkdir p
    cp clean/etc/demo.dic p/librispeech-lexicon.txt
    while IFS=$'\t' read -r id name speaker said; do
        mkdir -p "p/$speaker/${#name}"
        sox "clean/wav/$id.wav" "p/$speaker/${#name}/$name.flac"
        echo "$name $said" >>"p/$speaker/${#name}/$speaker-${#name}.trans.txt"
    done < <(list_utterances)
    expect_status 0 "$amtrain" check p
    expect_text '24 utterances, .* 10 speakers'
    expect_clean_model LibriSpeech
}

test_words_can_be_spelled_where_there_is_no_dictionary() {
    make_clean
    as_folder txt
    rm p/words.dict
    sed -i 's/$/./' p/*/*.txt
    expect_status 1 "$amtrain" check p
    expect_text 'corpus.unknown_words=spell'
    expect_training 24 0 --set corpus.unknown_words=spell
    expect_text '^(open|close)là .* l à$' out/decoding.dic
    expect_text '^read r e a d$' out/decoding.dic
    expect_decoding 95 out/decoding.dic
}

test_unknown_words() {
    make_clean
    sed -i '1s/ read / raed /; 1,3s/<s> /<s> twnety /' "$text"
    sed -i -E '4s/<s> [^ ]+/<s> kitchn/' "$text"
    expect_training 24 0
    [[ $(head -n 2 out/unknown-words.tsv | xargs) == 'word count nearest twnety 3 twenty' ]]
    expect_text '^kitchn	1	kitchen$' out/unknown-words.tsv
    expect_text '^\+GARBAGE\+ - - - filler' out/model/mdef
    expect_no_text GARBAGE out/model/noisedict
    expect_decoding 90
    expect_status 0 "$amtrain" accumulate p --model expected/model -o counts
    expect_json counts/status.json '.utterances_skipped == 4'
    expect_training 20 4 --set corpus.unknown_words=skip
    expect_text "^m1/train-0	.*transcription:1: 'twnety' is not in the dictionary" out/skipped.tsv
    rm -r out
    expect_refusal "transcription:1: 'twnety', 3 times" --set corpus.unknown_words=refuse
    sed -i '10,$d' "$words"
    expect_refusal 'of the [0-9]+ words spoken are not in the dictionary'
}

test_init_under_mpirun_writes_once() {
    copy_small_corpus
    expect_status 0 mpirun --oversubscribe -n 3 "$amtrain" init project
    expect_status 0 "$amtrain" check project/amtrain.yaml
}

test_init_writes_settings_that_change_nothing_and_can_be_moved() {
    make_clean
    for layout in true configure as_kaldi 'as_folder txt'; do
        $layout
        mv p 'odd: #"name'
        (cd 'odd: #"name' && "$amtrain" init .)
        expect_status 1 "$amtrain" init 'odd: #"name'
        mv 'odd: #"name' p
        expect_text '^corpus.dictionary: [a-z/.]+$' p/amtrain.yaml
        sed -i -E 's/^# ([a-z_.]+: [^ ]+)$/\1/' p/amtrain.yaml
        expect_text '^model.senones: auto$' p/amtrain.yaml
        expect_clean_model "$layout"
    done
}

test_check_says_what_would_be_trained() {
    need_real_corpus an4
    expect_status 0 "$amtrain" check "$corpus" --set model.densities=16
    expect_text '^corpus: 948 utterances, 0.70 hours, 74 speakers, 34 phones'
    local senones megabytes
    senones=$(sed -nE 's/^model: +up to ([0-9]+) senones of 16 densities/\1/p' log)
    megabytes=$(sed -nE 's/^needs: +about ([0-9]+) MB.*/\1/p' log)
    expect_status 0 env time -f %M -o peak "$amtrain" train "$corpus" -o out --set model.densities=16
    expect_json out/status.json ".senones == $senones"
    expect_true "$(cat peak) / 1000 < 1.5 * $megabytes && $(cat peak) / 1000 > $megabytes / 3"
}
