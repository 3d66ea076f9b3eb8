# shellcheck shell=bash disable=SC2016 # $ in an inner shell
# Long recordings whose joins are known.

# join_corpus FROM NAME TO N: joins the training utterances N at a time. TO/joins gets a line for each
# word: its recording, and where its own utterance starts and ends.
join_corpus() {
    local stem=$1/etc/$2_train part
    mkdir -p "$3/wav" "$3/parts"
    cp -r "$1/etc" "$3/"
    sed -E 's#</?s> ?##g; s/ *\([^()]*\) *$//' "$stem.transcription" | paste "$stem.fileids" - | split -d -l "$4" - "$3/parts/r"
    for part in "$3"/parts/*; do
        cut -f1 "$part" | sed "s#.*#$1/wav/&.wav#" >"$3/files"
        xargs sh -c 'sox "$@" "$0"' "$3/wav/${part##*/}.wav" <"$3/files"
        xargs soxi -D <"$3/files" | paste - "$part" |
            awk -F'\t' -v name="${part##*/}" '{ for (n = split($3, words, " "); n--;) print name, at + 0, at + $1; at += $1 }' >&5
        echo "${part##*/}" >&3
        echo "$(cut -f2 "$part" | paste -sd' ') (${part##*/})" >&4
    done 3>"$3/etc/$2_train.fileids" 4>"$3/etc/$2_train.transcription" 5>"$3/joins"
}

# expect_words_in_place JOINS CTM N: the middle of every word but N lies in its own utterance, and
# neither end more than 0.3 s outside.
expect_words_in_place() {
    paste -d' ' "$1" "$2" | awk -v allowed="$3" '
        { over = $2 - $6 > $6 + $7 - $3 ? $2 - $6 : $6 + $7 - $3; worst = over > worst ? over : worst; n_over += over > 0.02 }
        $1 != $4 || $6 + $7 / 2 < $2 || $6 + $7 / 2 > $3 || over > 0.3 { print "out of place:", $0; n_out++ }
        END { print NR, "words,", n_over, "over a join by more than 20 ms, the worst by", worst + 0, "s"; exit n_out > allowed || !NR }'
}
