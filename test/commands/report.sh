# shellcheck shell=bash disable=SC2154,SC2119 # variables come from support/; make_clean needs no options
# OUT/report.html, and users' text in all that a run writes.
. "${root:?}/test/support/corpus.sh"
. "$root/test/support/cluster.sh"

# read_page FILE: checks that it is inert, and puts its text in ./page.
read_page() {
    "$root/test/support/read_page" "$1" >page
}

# expect_row CELL...: ./page has a line that starts with these, each a regular expression.
expect_row() {
    local IFS=$'\t'
    expect_text "^$*($IFS|\$)" page
}

# expect_passes_of OUT: the page's table and chart have each pass that OUT's events have.
expect_passes_of() {
    jq -r 'select(.event == "pass") | "\(.passes) \(.stage) \(.loglik_per_frame)"' "$1/events.jsonl" >passes
    expect_true "$(wc -l <passes) > 5"
    diff <(awk '{ printf "%d %s %.5f\n", $1, $2, $3 }' passes) <(awk -F'\t' 'NF == 6 && $2 ~ /^[a-z]+$/ { print $1, $2, $5 }' page)
    diff <(awk '{ printf "%d %.4f\n", $1, $3 }' passes) <(sed -nE 's/^pass ([0-9]+): (.*), at .*/\1 \2/p' page)
}

# Prints "PHONE FRAMES" from ./page.
frames_per_phone() {
    sed -n '/^Frames per phone/,/^Starved\|^Utterances and/p' page | awk -F'\t' 'NF == 2 { gsub(",", "", $2); print $1, $2 }'
}

test_a_page_agrees_with_its_run_and_its_command_repeats_it() {
    copy_small_corpus
    mv project "it's here"
    expect_status 0 "$amtrain" train "it's here" -o out "${quick[@]}" --set trees.min_frames=30
    expect_text '^the report is out/report.html$'
    read_page out/report.html
    expect_row 'amtrain train finished'
    expect_no_text 'http-equiv=refresh' out/report.html
    expect_passes_of out
    diff <(echo reading && jq -r 'select(.event == "stage") | .stage' out/events.jsonl) <(awk -F'\t' '$3 ~ /^[0-9]+%$/ { print $1 }' page)
    expect_true "($(frames_per_phone | awk '{ n += $2 } END { print n }') / $(jq .frames out/status.json) - 1) ^ 2 < 0.01 ^ 2"

    awk 'NR > 1 && $4 < 30' out/senones.tsv | sort -s -gk4 >starved
    expect_row "Starved senones: $(grep -c . starved) of $(($(wc -l <out/senones.tsv) - 1))"
    expect_row '[0-9]+' '[^[:space:]]+' '[123]' "$(awk 'NR == 1 { print $4 }' starved)"
    expect_row Program "$("$amtrain" --version | grep -oE 'amtrain [0-9.]+'), build [0-9]+.*"
    expect_row trees.min_frames 30 --set

    mv out first
    (cd / && PATH=${amtrain%/*}:$PATH bash -c "$(grep '^cd ' "$OLDPWD/page")")
    expect_same_model first out
}

test_a_resumed_run_shows_the_runs_before_it() {
    need_small_corpus
    train=(train "$small" -o out "${quick[@]}")
    expect_status 0 "$amtrain" "${train[@]}" -o reference
    read_page reference/report.html
    frames_per_phone >frames
    # shellcheck disable=SC2016 # expanded by the deed's shell
    expect_status 75 env 'SABOTAGE=item 300 kill -USR1 $PPID; sleep 0.2' "$saboteur" "${train[@]}"
    read_page out/report.html
    expect_row 'amtrain train stopped'
    expect_row 'In the stage [a-z]+: stopped by a signal.*'
    local run passes
    passes=$(jq .passes out/status.json)
    for run in 2 3; do # the last has nothing left to do
        expect_status 0 "$amtrain" "${train[@]}"
        read_page out/report.html
        expect_text "^Time .*over $run runs$" page
        expect_row '[-0-9]+ [0-9:]+ .*' 1 '[0-9.]+ m?s' "$passes" 'stopped: stopped by a signal.*'
        expect_passes_of reference
        frames_per_phone | diff frames -
    done

    expect_status 0 "$amtrain" "${train[@]}" --set frontend.lifter=0 # starts afresh
    read_page out/report.html
    expect_no_text 'over [0-9] runs|stopped' page
}

test_the_page_is_refreshed_under_mpirun() {
    need_small_corpus
    # The saboteur only pauses before each item.
    start mpirun --oversubscribe -n 3 env 'SABOTAGE=item 1000000 true' "$saboteur" train "$small" -o out "${endless[@]}"
    await grep '<circle' out/report.html
    read_page out/report.html
    expect_row 'amtrain train running'
    expect_text 'http-equiv=refresh' out/report.html
    expect_status 0 "$amtrain" stop out
    expect_end 75
    read_page out/report.html
    local rank use share='[0-9.]+( m?s)? \([0-9]+%\)'
    for rank in 0 1 2; do
        expect_row "rank $rank"
        expect_row $rank '.+' '[a-z0-9]+' '[0-9]+' "$(jq ".ranks[$rank].items" out/status.json | sed -E 's/([0-9])([0-9]{3})$/\1,\2/')" "$share" "$share" "$share"
    done
    for use in compute idle; do
        expect_text "<path class='$use' [^>]* d='M[0-9]" out/report.html
    done
}

test_a_failed_run_says_why() {
    expect_status 1 "$amtrain" train '<nowhere>' -o out
    read_page out/report.html
    expect_row 'amtrain train failed'
    grep -Fx "In the stage reading: $(jq -r .message out/status.json)" page

    copy_small_corpus
    expect_status 1 "$amtrain" evaluate project --model '<none>' -o tested
    read_page tested/report.html
    expect_row 'amtrain evaluate failed'
    expect_text '<none> has no file mdef' page
}

test_a_page_that_cannot_be_written_does_not_end_the_run() {
    need_small_corpus
    mkdir -p out/report.html
    expect_status 0 "$amtrain" train "$small" -o out "${quick[@]}"
    [[ $(grep -c '^warning: cannot write out/report.html' log) == 1 && -s out/model/means ]]
}

test_very_many_skipped_utterances_give_a_small_page() {
    copy_small_corpus
    local list=project/etc/demo_train.fileids text=project/etc/demo_train.transcription
    seq -f 'gone/u%g' 20000 >>$list
    seq 20000 | sed -E 's/.*[05]$/word& (u&)/; t; s/.*/one (u&)/' >>$text
    sed -i '1s/^<s> /&'"$(printf 'one %.0s' {1..200})"'/' $text
    expect_status 0 "$amtrain" train project -o out "${quick[@]}" --set train.max_skipped=1
    read_page out/report.html
    expect_true "$(wc -c <out/report.html) < 100000 && $(wc -l <out/skipped.tsv) == 20001"
    expect_row 'Skipped utterances: 20,001'
    expect_row gone/u1 '.*there is no file project/wav/gone/u1.wav.*'
    expect_row '19,980 more in skipped.tsv.'
    expect_row 'Unknown words: 4,000'
    expect_row '3,980 more in unknown-words.tsv.'
    expect_row m1/train-0 '.*too short for its transcript.*' # the rare cause is not buried
}

# Markup, quotes, formats, a terminal's escape and a change of direction.
# shellcheck disable=SC2016 # nothing here is to be expanded
nasty='<script>a="$b"&amp;`%s%n`'\'$'\x1b[2J\xE2\x80\xAE'
shown=${nasty%$'\x1b'*}'\u001B[2J\u202E'

# expect_inert OUT: nothing in ./log or in what people read in OUT can act, and its JSON parses.
expect_inert() {
    expect_no_text $'\x1b|\xE2\x80\xAE' <(cat log && find "$1" -regex '.*\.\(html\|json\|jsonl\|tsv\|txt\|ctm\|TextGrid\)' -exec cat {} +)
    find "$1" -name '*.json*' -exec cat {} + | jq -es 'length > 0'
    read_page "$1/report.html"
}

test_hostile_words_ids_and_paths_stay_text() {
    make_clean
    export WORD=w$nasty ID=i$nasty
    mkdir "p/wav/s$nasty"
    mv p/wav/m1/train-0.wav "p/wav/s$nasty/$ID.wav"
    sed -i '4,$d' p/etc/demo_test.*
    awk 'NR == 1 { $0 = "s" substr(ENVIRON["ID"], 2) "/" ENVIRON["ID"] } 1' clean/etc/demo_train.fileids >"$list"
    awk 'NR == 1 { $2 = ENVIRON["WORD"]; $NF = "(" ENVIRON["ID"] ")" } NR == 2 { $2 = "u" ENVIRON["WORD"] } 1' \
        clean/etc/demo_train.transcription >"$text"
    awk -v word="$(awk 'NR == 1 { print $2 }' clean/etc/demo_train.transcription)" \
        '$1 == word { print; $1 = ENVIRON["WORD"] } 1' clean/etc/demo.dic >"$words"
    head -n 1 "$list" >>p/etc/demo_test.fileids
    head -n 1 "$text" >>p/etc/demo_test.transcription
    echo "g$nasty" >>"$list"
    echo "one (g$nasty)" >>"$text"
    mv p "p$nasty"

    expect_status 0 "$amtrain" train "p$nasty" -o "t$nasty" "${quick[@]}" --set train.max_skipped=0.5
    grep -F "uw$shown" log
    expect_inert "t$nasty"
    grep -F "p$shown → t$shown" page
    cut -f1 page | grep -Fx "uw$shown"
    cut -f1 page | grep -Fx "g$shown"
    jq -r .utterance "t$nasty/events.jsonl" | grep -Fx "g$shown"

    expect_status 0 "$amtrain" align "p$nasty" --model "t$nasty/model" -o aligned
    expect_inert aligned
    expect_row 'amtrain align finished'
    grep -F "text = \"w${shown//\"/\"\"}\"" "aligned/textgrid/s${nasty//%/%25}/${ID//%/%25}.TextGrid"

    expect_status 0 "$amtrain" evaluate "p$nasty" --model "t$nasty/model" -o tested
    expect_inert tested
    expect_text "^Word errors $(jq .words.error_percent tested/evaluation.json | xargs printf %.2f)%" page
    cut -f1 page | grep -Fx "w$shown"
    cut -f1 page | grep -Fx "s$shown/i$shown"
}

test_aligning_again_leaves_no_earlier_textgrid() {
    make_clean
    expect_status 0 "$amtrain" align p --model expected/model -o out
    [[ $(find out/textgrid -type f | wc -l) == 24 ]]
    echo mine >out/textgrid/m1/corrected.TextGrid
    # Three utterances are left: one is too short for its words, and one has another's.
    sed -i '4,$d' "$list" "$text"
    sed -i -E "1s/^<s> /&$(printf 'one %.0s' {1..200})/; 2s/^.*</$(sed -n '9s/<.s>.*//p' clean/etc/demo_train.transcription)</" "$text"
    expect_status 0 "$amtrain" align p --model expected/model -o out
    [[ $(cd out/textgrid && find . -mindepth 1 | sort | xargs) == './m1 ./m1/corrected.TextGrid ./m3 ./m3/train-2.TextGrid' ]]
    read_page out/report.html
    expect_row 'Suspect places in transcripts: 1'
    expect_row m1/train-0 '.*too short for its transcript.*'
    expect_row m2/train-1 m2/train-1 '[0-9.]+' '[0-9.]+' inf "$text:2"
    diff <(frames_per_phone | awk '$2 { print $1 }' | sort) <(cut -d' ' -f5 out/phones.ctm | sort -u)
}
