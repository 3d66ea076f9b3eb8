# shellcheck shell=bash disable=SC2154,SC2119 # variables come from support/; make_clean needs no options
# amtrain align, the `align` stage, and long recordings.
. "${root:?}/test/support/corpus.sh"
. "$root/test/support/joined.sh"

stock=/usr/share/pocketsphinx/model/en-us/en-us

# Prints "TIER<tab>START<tab>END<tab>LABEL" for each interval, as Praat reads the file.
read_with_praat() {
    cat >list.praat <<END
Read from file: "$PWD/$1"
tiers = Get number of tiers
for tier to tiers
    name\$ = Get tier name: tier
    n = Get number of intervals: tier
    for i to n
        start = Get start time of interval: tier, i
        stop = Get end time of interval: tier, i
        label\$ = Get label of interval: tier, i
        appendInfoLine: name\$, tab\$, start, tab\$, stop, tab\$, label\$
    endfor
endfor
END
    praat_nogui --run --no-pref-files list.praat
}

test_praat_reads_quotes_and_other_alphabets() {
    make_clean
    local first
    first=$(awk 'NR == 1 { print $2 }' "$text")
    sed -i "s/\b$first\b/o\"привет‌世界\"x/g" "$text" "$words"
    expect_status 0 "$amtrain" align p --model expected/model -o out
    read_with_praat out/textgrid/m1/train-0.TextGrid >intervals
    diff <(awk -F'\t' '$1 == "words" && $4 != "" { printf "%s ", $4 }' intervals) <(head -n 1 "$text" | sed 's/^<s> //; s#</s>.*##' | tr -d '\n')
    # Each tier covers the recording without a gap, and the phones agree with phones.ctm.
    awk -F'\t' -v end="$(soxi -D p/wav/m1/train-0.wav)" '
        $2 != last[$1] + 0 { exit 1 } { last[$1] = $3 }
        END { for (tier in last) if ((last[tier] - end) ^ 2 > 1e-8) exit 1; exit length(last) != 3 }' intervals
    diff <(awk -F'\t' '$1 == "phones" { print $2 + 0, $4 }' intervals) <(awk '$1 == "m1/train-0" { print $3 + 0, $5 }' out/phones.ctm)
    [[ $(grep -c . out/states.ctm) == $((3 * $(grep -c . out/phones.ctm))) && $(grep -c . out/scores.tsv) == 25 ]]

    expect_status 0 mpirun --oversubscribe -n 3 "$amtrain" align p --model expected/model -o ranks
    diff -r -x status.json -x events.jsonl -x report.html out ranks
}

test_the_corrected_transcript_names_pronunciations_and_silences() {
    make_clean
    sed -i -E 's/^read (.*)/read z z z z z z z z\nread(7) \1/; /^read\([23]\)/d' "$words"
    sox clean/wav/m1/train-0.wav clean/wav/m1/train-0.wav twice.wav
    mv twice.wav p/wav/m1/train-0.wav
    sed -i -E '1s/^<s> (.*) <\/s>/<s> \1 \1 <\/s>/; 2s/^<s> [^ ]*/<s> Zanzibar/' "$text"
    expect_status 0 "$amtrain" align p --model expected/model -o out
    expect_text ' read\(7\) ' out/aligned.transcription
    expect_text '<sil> .*\(train-0\)' out/aligned.transcription
    expect_text '^m2/train-1 1 .* Zanzibar ' out/words.ctm
    expect_text ' read ' out/words.ctm
    cp out/aligned.fileids "$list"
    cp out/aligned.transcription "$text"
    expect_training 24 0 --set search.optional_silence=no --set search.all_pronunciations=no
}

test_times_are_those_of_the_original_audio() {
    make_clean
    expect_status 0 "$amtrain" align p --model expected/model -o plain
    mkdir k
    cp "$words" k/lexicon.txt
    sox -D clean/wav/m1/train-0.wav a.wav pad 1.5 2
    sox -D a.wav clean/wav/m2/train-1.wav k/talk.wav
    sox clean/wav/m3/train-2.wav -r 44100 k/other.flac
    local first second
    first=$(soxi -D a.wav) second=$(soxi -D k/talk.wav)
    printf '%s\n' '../up talk.wav' 'other other.flac' >k/wav.scp
    printf '%s\n' "u1 ../up $first $second" "u0 ../up 0.5 $first" 'u2 other 0 -1' >k/segments
    printf '%s\n' 'u0 anna' 'u1 ben' 'u2 ben' >k/utt2spk
    list_utterances | awk -F'\t' 'NR <= 3 { print "u" NR - 1, $4 }' >k/text
    expect_status 0 "$amtrain" align k --model expected/model -o out
    grep -E '/train-[012] ' plain/words.ctm | awk -v first="$first" '{ print $3 + ($1 ~ /-0$/ ? 1.5 : $1 ~ /-1$/ ? first : 0), $5 }' |
        paste -d' ' - <(sort -s -k1,1 out/words.ctm) | awk '($1 - $5) ^ 2 > 0.021 ^ 2 || $2 != $7 { print; failed = 1 } END { exit failed || NR < 12 }'
    [[ $(read_with_praat 'out/textgrid/%2E./up.TextGrid' | cut -f1 | uniq | sed -n '1p; 5p' | xargs) == 'anna - words ben - phones' ]]
    [[ ! -e out/up.TextGrid ]]
}

test_every_word_of_a_long_recording_falls_in_its_own_utterance() {
    need_real_corpus an4
    join_corpus "$corpus" an4 long 1000
    expect_status 0 "$amtrain" train "$corpus" -o trained
    expect_status 0 /usr/bin/time -o memory -f %M "$amtrain" align long --model $stock -o out
    expect_words_in_place long/joins out/words.ctm 0
    expect_true "$(cat memory) < 700000" # for 42 minutes
    # The small model hears one "V E" as a long V, and puts the E on the click of the next join.
    expect_status 0 "$amtrain" align long --model trained/model -o out
    expect_words_in_place long/joins out/words.ctm 1

    # Ten passages are missing from a transcript that keeps repeating itself.
    cp -r long gaps
    awk '{ for (i = 1; i <= NF; i++) if (i < 100 || i % 500 >= 40) printf "%s ", $i }' \
        long/etc/an4_train.transcription >gaps/etc/an4_train.transcription
    expect_status 0 "$amtrain" align gaps --model trained/model -o out
    expect_words_in_place <(awk 'NR < 100 || NR % 500 >= 40' long/joins) out/words.ctm 50

    # Forty words are missing from the transcript, and later two hundred are there but not spoken.
    awk '{ for (i = 1; i <= NF; i++) { if (i <= 1000 || i > 1040) printf "%s ", $i; for (n = 0; i == 3000 && n < 200; n++) printf "RUBOUT " } }' \
        long/etc/an4_train.transcription >faulty
    mv faulty long/etc/an4_train.transcription
    expect_status 0 "$amtrain" align long --model $stock -o out
    expect_words_in_place <(sed -n '1110,2990p' long/joins) <(sed -n '1070,2950p' out/words.ctm) 0
    expect_words_in_place <(tail -n 2430 long/joins) <(tail -n 2430 out/words.ctm) 0
    local word
    for word in 1020 3000; do
        awk -v at="$(sed -n "${word}s/r00 //p" long/joins)" 'NR > 1 { split(at, span, " "); found += $3 < span[2] + 3 && $4 > span[1] - 3 } END { exit !found }' out/suspects.tsv
    done
    expect_true "$(grep -c . out/suspects.tsv) < 20"
}

test_training_takes_long_recordings() {
    need_real_corpus an4
    join_corpus "$corpus" an4 long 60
    ln -s "$corpus"/wav/* long/wav/
    expect_status 0 "$amtrain" train long -o out
    expect_json out/status.json '.utterances_used == 16'
    local result
    result=$(word_error_rate out/model long an4 .)
    echo "sixteen recordings: $result"
    expect_true "${result%% *} < 20"

    join_corpus "$corpus" an4 one 1000
    expect_status 0 "$amtrain" train one --model out/model -o again --set recipe=fast
    result=$(word_error_rate again/model long an4 .)
    echo "one recording: $result"
    expect_true "${result%% *} < 25"
}

test_boundaries_are_near_those_that_the_synthesiser_reports() {
    need_small_corpus
    mkdir p
    local n=0 voice sentence
    for voice in m1 m3 f2 f4; do
        while read -r sentence; do
            "$tools/speak_timed" "en-us+$voice" $((140 + ++n % 40)) "$sentence" speech.raw >events
            sox -R -V1 -r 22050 -e signed -b 16 -c 1 speech.raw "p/u$n.wav" gain -3 pad 0.2 0.2 rate 16000 dither -p 12
            # Each word is spelled as its phones.
            awk -v id="u$n" '
                function end_word() { if (word != "") { print "w" word, sounds >>"p/lexicon.txt"; printf "w%s ", word >("p/" id ".txt") }; word = sounds = "" }
                $1 == "word" { end_word() }
                $1 == "phone" && $2 !~ /^[_;]/ { gsub(/[#]/, "h", $2); word = word length($2) $2 "x"; sounds = sounds " " $2; print id, $3 + 0.2, $2 }
                END { end_word() }' events
        done < <(sed 's/^<s> //; s# </s>.*##' "$small/etc/demo_train.transcription")
    done >truth
    expect_status 0 "$amtrain" train p -o trained
    expect_status 0 "$amtrain" align p --model trained/model -o out
    paste -d' ' <(sort -s -k1,1 truth) <(grep -v ' SIL ' out/phones.ctm | sort -s -k1,1) |
        awk '$1 != $4 || $3 != $8 { print; exit 1 }
            { error = $6 - $2; sum += error; near += error ^ 2 <= 0.020 ^ 2; fair += error ^ 2 <= 0.050 ^ 2 }
            END { printf "%d boundaries: %.1f%% within 20 ms, %.1f%% within 50 ms, mean error %.4f s\n", NR, 100 * near / NR, 100 * fair / NR, sum / NR
                  exit near < 0.5 * NR || fair < 0.85 * NR }'
}

# Of every 80 transcripts, two are swapped and two lose a half.
test_damaged_transcripts_are_found() {
    need_real_corpus libri
    mkdir p
    cp -r "$corpus/etc" p/
    ln -s "$corpus/wav" p/wav
    awk '{ ids[NR] = $NF; n[NR] = NF - 3; for (i = 2; i < NF - 1; i++) words[NR, i - 1] = $i }
        END { for (u = 1; u <= NR; u++) {
            k = u % 80; from = k == 10 ? u + 1 : k == 11 ? u - 1 : u
            printf "<s> "
            for (i = k == 30 ? int(n[u] / 2) + 1 : 1; i <= (k == 60 ? int(n[u] / 2) : n[from]); i++) printf "%s ", words[from, i]
            print "</s>", ids[u] } }' "$corpus/etc/libri_train.transcription" >p/etc/libri_train.transcription
    awk 'NR % 80 ~ /^(10|11|30|60)$/' p/etc/libri_train.fileids >damaged
    expect_status 0 "$amtrain" train p -o trained --set recipe=fast
    expect_status 0 "$amtrain" align p --model trained/model -o out
    local file found others
    for file in trained/skipped.tsv out/suspects.tsv; do
        cut -f1 $file | grep / | sort -u >flagged
        found=$(grep -cxFf damaged flagged) others=$(($(grep -c . flagged) - found))
        echo "$file: $found of $(grep -c . damaged) damaged, and $others others"
        expect_true "$found >= 0.95 * $(grep -c . damaged) && $others < 0.01 * 1190"
    done
}
