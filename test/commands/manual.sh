# shellcheck shell=bash disable=SC2154 # variables come from support/
# The README, docs/ and conf/ against the program.
. "$root/test/support/system.sh"

# Each line as it stands, but for its words in capitals; and but for the command that runs this test.
test_the_readmes_commands() {
    isolate
    borrow_system
    need_small_corpus
    sed -n 's/^    //p' "$root/README.md" | grep -v '^scripts/test ' | sed -E "s|\bPROJECT\b|$small|; s|\bOUT\b|$PWD/out|g
        s|\bWORDS\.lm|$small/etc/demo.lm|; s|\bSPEECH\.wav|$small/wav/m4/test-0.wav|; s|sudo ||" >commands
    [[ $(wc -l <commands) -ge 10 ]]
    # The script is no standard input, which mpirun would swallow.
    expect_status 0 env -C "$root" OMPI_MCA_rmaps_base_oversubscribe=1 bash -ex "$PWD/commands"
    expect_text "error rate on unseen sentences: [0-4]\.[0-9]%"
    expect_text '^Training can start'
    expect_text "^$(sed -n '1s/^<s> \([a-z]*\) .*/\1/p' "$small/etc/demo_test.transcription") "
    expect_text '^WER '
    [[ -s out-aligned/words.ctm && -s out-adapted/model/means && -x /usr/local/bin/amtrain && -x /usr/bin/amtrain ]]
}

test_links_lead_somewhere() {
    local page link file n_links=0
    for page in "$root"/*.md "$root"/docs/*.md; do
        while read -r link; do
            file=${link%%#*} n_links=$((n_links + 1))
            file=${page%/*}/${file:-${page##*/}}
            [[ -e $file ]] || fail "$page: $link is not there"
            [[ $link != *'#'* ]] || sed -nE 's/^#+ //p' "$file" | tr -d "\`',.:" | tr 'A-Z ' 'a-z-' |
                grep -xF "${link#*#}" || fail "$page: $link names no heading"
        done < <(grep -oE '\]\([^):]+\)' "$page" | tr -d ']()')
    done
    ((n_links > 20))
    for page in "$root"/docs/*.md; do
        expect_text "\(docs/${page##*/}\)" "$root/README.md"
    done
}

test_every_setting_that_the_manual_names_exists() {
    "$amtrain" --help | sed -nE 's/^  ([a-z]+\.[a-z_]+)=.*/\1/p' | sort >known
    cat "$root"/*.md "$root"/docs/*.md | grep -oE "[\` ]($(cut -d. -f1 known | uniq | paste -sd'|'))\.[a-z_]+[\`=]" |
        tr -d '` =' | grep -vE '\.(c|h|md|txt|json|sh)$' | sort -u | comm -23 - known >unknown
    expect_no_text . unknown
}

test_the_sphinxtrain_page_has_all_its_stages_and_variables() {
    local home name
    home=$(dirname "$(dpkg -L sphinxtrain | grep '/etc/sphinx_train.cfg$')")/..
    basename -a "$home"/scripts/[0-9]* >names
    sed -nE 's/^ *[$](DEC_)?CFG_([A-Z0-9_]+) *=.*/\2/p' "$home/etc/sphinx_train.cfg" >>names
    [[ $(wc -l <names) -gt 100 ]]
    while read -r name; do
        grep -qF "\`$name\`" "$root/docs/sphinxtrain.md" "$root/docs/evaluation.md" || [[ $name == *_DIR ]] || echo "$name"
    done <names >absent
    expect_no_text . absent
}

# conf/example.yaml is tested in train.sh.
test_the_examples_train() {
    copy_small_corpus
    cp "$root/conf/telephone.yaml" project/amtrain.yaml
    expect_status 0 "$amtrain" train project -o telephone
    expect_text '^-samprate 8000$' telephone/model/feat.params
    expect_text '^-upperf 3500$' telephone/model/feat.params
    cp "$root/conf/small-device.yaml" project/amtrain.yaml
    expect_status 0 "$amtrain" train project -o device
    [[ -s device/model/sendump ]]
    expect_json device/status.json '.densities == 32'
    cp "$root/conf/own-stages.yaml" project/amtrain.yaml
    expect_status 0 "$amtrain" train project -o stages
    [[ $(grep -c 'stage trees' log) == 2 && -s stages/model/means && ! -e stages/model/feature_transform ]]
    [[ $(cd "$root/conf" && echo *.yaml) == 'example.yaml own-stages.yaml small-device.yaml telephone.yaml' ]] ||
        fail "conf/ has an example that no test loads"
}

test_the_include_order_of_the_architecture_page_is_enforced() {
    cp -r "$root/src" "$root/include" "$root/docs" .
    expect_status 0 "$root/scripts/check-includes" .
    local file header complaint
    while read -r file header complaint; do
        mkdir -p "${file%/*}"
        echo "#include $header" >"$file"
        expect_status 1 "$root/scripts/check-includes" .
        expect_text "^$file:1: $complaint"
        rm "$file"
    done <<'END'
src/model/x.c "amtrain/hmm/graph.h" hmm is above model
include/amtrain/base/x.h "amtrain/kernel/kernel.h" kernel is above base
src/cluster/x.c "amtrain/model/model.h" cluster uses only base
src/train/x.c <mpi.h> only src/cluster
include/amtrain/cluster/x.h <mpi.h> only src/cluster
src/hmm/x.c <immintrin.h> only src/kernel
src/hmm/x.c <arm_neon.h> only src/kernel
src/cli/x.c "../cluster/link.h" ../cluster/link.h is private
src/new/x.c <stdio.h> the module new is not in
END
}
