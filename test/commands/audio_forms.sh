# shellcheck shell=bash disable=SC2119 # make_clean takes options
# Recordings as people really have them.
. "${root:?}/test/support/corpus.sh"

# with_lengths BYTES FROM TO: the same file, with these four bytes for both of the header's lengths.
with_lengths() {
    cp -L "$2" "$3"
    for at in 4 40; do printf '%b' "$1" | dd of="$3" bs=1 seek=$at conv=notrunc status=none; done
}

with_extra_chunks() {
    { head -c 36 "$1" && printf 'LIST\5\0\0\0INFOx\0' && tail -c +37 "$1" && printf 'id3 \4\0\0\0abcd'; } >"$2"
}

test_the_same_samples_in_any_container_give_the_same_model() {
    make_clean
    convert_audio wav with_sox '-b 24' ''
    expect_clean_model '24-bit, with an extensible header'
    convert_audio wav with_sox '-t wavpcm -b 24' ''
    expect_clean_model 24-bit
    convert_audio wav with_sox '-b 32' ''
    expect_clean_model 32-bit
    convert_audio wav with_sox '-e float -b 32' ''
    expect_clean_model float
    convert_audio wav with_extra_chunks
    expect_clean_model 'extra chunks'
    for length in '\xFF\xFF\xFF\xFF' '\x00\xF0\xFF\x7F' '\x00\x00\x00\x00' '\x00\x10\x00\x00'; do
        convert_audio wav with_lengths "$length"
        expect_clean_model "streamed, with the length $length"
    done
    convert_audio flac with_sox '' ''
    expect_clean_model FLAC
    convert_audio sph with_sox '' ''
    expect_clean_model SPHERE
    convert_audio sph with_sox -B ''
    expect_clean_model 'big-endian SPHERE'
    convert_audio raw with_sox '' ''
    expect_clean_model raw
    convert_audio snd with_sox '-t raw' ''
    expect_clean_model 'raw, by a setting' --set corpus.raw=yes --set corpus.audio_extension=snd
    convert_audio WAV cp -L
    expect_clean_model .WAV
    convert_audio wav with_sox '-c 2' ''
    expect_clean_model 'two identical channels'
}

with_opus() {
    opusenc --quiet "$1" "$2"
}

with_mp3() {
    lame --quiet -b 64 "$1" "$2"
}

# expect_converted NOTE ENDING COMMAND...: the converted recordings train, and the model fits the
# clean ones far better than an untrained one, which the first pass shows.
expect_converted() {
    convert_audio "${@:2}"
    expect_training 24 0
    expect_text "$1"
    expect_text '^-samprate 16000$' out/model/feat.params
    expect_status 0 "$amtrain" accumulate clean --model out/model -o fit
    expect_json fit/status.json ".loglik_per_frame > $(jq -s 'map(select(.event == "pass"))[0].loglik_per_frame' expected/events.jsonl)"
    fresh
}

test_other_codings_rates_and_channels_train_and_are_reported() {
    make_clean
    expect_converted 'train-0.mp3: MP3' mp3 with_mp3
    expect_converted 'train-0.ogg: Vorbis' ogg with_sox '' ''
    expect_converted 'train-0.opus: Opus' opus with_opus
    expect_converted 'train-0.wav: 8-bit' wav with_sox '-b 8' ''
    expect_converted 'train-0.wav: mu-law' wav with_sox '-e mu-law' ''
    expect_converted 'train-0.wav: 2 channels' wav with_sox '' 'remix 1 1v0.5'
    expect_converted 'train-0.wav: from 44100 to 16000' wav with_sox '-r 44100' ''
}

test_resampling_keeps_times_and_sound() {
    make_clean
    convert_audio wav with_sox '-r 48000' ''
    sox clean/wav/m1/train-0.wav -r 22050 p/wav/m1/train-0.wav
    cp -L clean/wav/m2/train-1.wav p/wav/m2/
    local accumulate=("$amtrain" accumulate --model expected/model)
    expect_status 0 "${accumulate[@]}" clean -o before
    expect_status 0 "${accumulate[@]}" p -o after
    expect_text 'recordings that are resampled \(23\)'
    expect_json after/status.json "(.frames - $(jq .frames before/status.json) | fabs) <= 1
        and (.loglik_per_frame - $(jq .loglik_per_frame before/status.json) | fabs) < 0.3"
}

test_telephone_speech_gets_telephone_settings() {
    make_clean
    convert_audio wav with_sox '-r 8000' ''
    for recipe in default sphinxtrain; do
        expect_training 24 0 --set recipe=$recipe
        expect_text 'this is telephone speech'
        [[ $(grep -E '^-(samprate|nfft|lowerf|upperf) ' out/model/feat.params | xargs) == '-samprate 8000 -nfft 256 -lowerf 200 -upperf 3500' ]]
    done
}

test_audio_with_too_little_bandwidth_is_reported() {
    make_clean
    expect_no_text 'less bandwidth'
    rm p/wav/m1/train-0.wav p/wav/m2/train-1.wav
    sox clean/wav/m1/train-0.wav -r 8000 p/wav/m1/train-0.wav
    sox -R clean/wav/m2/train-1.wav p/wav/m2/train-1.wav rate 8000 rate 16000
    expect_training 24 0
    expect_text 'less bandwidth than the filters \(2\)'
    expect_text 'train-1.wav: next to nothing above about (3[5-9]|4[0-9])[0-9]{2} Hz'
    expect_text '^-samprate 16000$' out/model/feat.params
}

test_unusable_recordings_are_skipped_and_named() {
    make_clean
    local from=clean/wav to=p/wav
    rm $to/{m1/train-0,m2/train-1,m3/train-2,m5/train-3,m6/train-4,m7/train-5,f1/train-6,f2/train-7,f4/train-8}.wav
    touch $to/m2/train-1.wav
    head -c 30000 $from/m3/train-2.wav >$to/m3/train-2.wav
    sox $from/m5/train-3.wav $to/m5/train-3.wav trim 0.3 0.1
    sox -D $from/m6/train-4.wav $to/m6/train-4.wav vol 0
    echo 'not audio' >$to/m7/train-5.wav
    sox $from/f1/train-6.wav whole.flac
    head -c 15000 whole.flac >$to/f1/train-6.flac
    sox $from/f2/train-7.wav whole.sph
    head -c 30000 whole.sph >$to/f2/train-7.sph
    sox $from/f4/train-8.wav $to/f4/train-8.wav trim 0 0
    expect_training 15 9 --set train.max_skipped=0.4
    for reason in 'train-0	.*no file' 'train-1	.*no bytes' 'train-2	.*header promises' 'train-3	.*too short' 'train-4	.*no frame has any energy' \
        'train-5	.*libsndfile' 'train-6	.*header promises' 'train-7	.*header promises' 'train-8	.*no samples'; do
        expect_text "$reason" out/skipped.tsv
    done
    rm -r out
    expect_refusal '9 of 24 utterances cannot be used'
}

test_float_samples_that_are_no_numbers_are_skipped() {
    make_clean
    convert_audio wav with_sox '-e float -b 32' ''
    printf '\377\377\377\377\377\377\377' | dd of=p/wav/m1/train-0.wav bs=1 seek=9000 conv=notrunc status=none
    expect_training 23 1
    expect_text 'train-0.wav: it holds samples that are no numbers'
}

test_stretches_of_exact_zeros_do_no_harm() {
    need_real_corpus an4
    local before after id
    mkdir p
    cp -r "$corpus/etc" p/
    cp -rs "$corpus/wav" p/
    while read -r id; do
        rm "p/wav/$id.wav"
        sox -D "$corpus/wav/$id.wav" "p/wav/$id.wav" pad 0.7 0.7
    done < <(cat p/etc/*.fileids)
    expect_status 0 "$amtrain" train "$corpus" -o expected
    expect_training 948 0 --set train.max_passes=10 --set model.densities=auto
    before=$(word_error_rate expected/model "$corpus" an4 .)
    for tested in "$corpus" p; do
        after=$(word_error_rate out/model "$tested" an4 .)
        expect_true "${after%% *} < ${before%% *} + 2" # the test set's own noise
    done
}

test_zeros_stay_where_they_are_the_only_silence() {
    make_clean
    local id said
    while IFS=$'\t' read -r id _ _ said; do
        rm "p/wav/$id.wav"
        espeak-ng -v en-us -w "p/wav/$id.wav" "$said"
    done < <(list_utterances)
    expect_training 24 0
    expect_text "kept as this corpus's silence"
    expect_no_text 'are cut out'
}

test_audio_that_can_never_be_used_is_refused() {
    make_clean
    rm p/wav/m1/train-0.wav
    printf 'NIST_1A\n   1024\nsample_coding -s26 pcm,embedded-shorten-v2.00\nend_head\n%2000s' '' >p/wav/m1/train-0.sph
    expect_refusal 'train-0.sph: it is SPHERE compressed with shorten'
    rm p/wav/m1/train-0.wav
    truncate -s 2G p/wav/m1/train-0.raw
    expect_refusal 'train-0.raw: it is larger than the limit of 1 GiB'
    rm p/wav/m1/train-0.wav
    truncate -s 180M p/wav/m1/train-0.raw
    expect_refusal 'train-0.raw: it is longer than the limit of 6 hours' --set corpus.raw_rate=4000 --set frontend.samprate=16000
}

test_the_smallest_corpora_still_train() {
    make_clean
    sed -i '/^m1/!d' "$list"
    sed -i '/(train-[12]*0)/!d' "$text"
    expect_status 0 "$amtrain" check p
    expect_text '^corpus: 3 utterances, 0.00 hours, 1 speaker,'
    expect_text 'phones that are never spoken'
    expect_status 0 mpirun --oversubscribe -n 5 "$amtrain" train p -o out
    expect_json out/status.json '.utterances_used == 3'
    "$sphinxtrain_bin/printp" -gaufn out/model/variances >variances 2>&1
    expect_text '^mgau 200$' variances
    expect_no_text 'nan|inf' variances
    expect_decoding 1000
}
