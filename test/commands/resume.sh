# shellcheck shell=bash disable=SC2154,SC2016 # variables come from support/; deeds expand later
# Checkpoints, the cache and OUT.
. "$root/test/support/cluster.sh"

# The stages in which the latest run in ./out made passes, as a JSON array.
expect_passes_in() {
    jq -s '.[(map(.event) | rindex("start")):] | map(select(.event == "pass").stage) | unique' \
        out/events.jsonl >stages.json
    expect_json stages.json ". == $1"
}

# expect_redone STAGES ARGUMENT...: trains again in ./out and from nothing; the two must agree.
expect_redone() {
    rm -rf fresh
    expect_status 0 "$amtrain" "${train[@]}" "${@:2}" -o fresh
    expect_status 0 "$amtrain" "${train[@]}" "${@:2}"
    expect_same_model fresh out
    expect_passes_in "$1"
}

all_stages='["align", "lda", "mixtures", "mllt", "monophones", "trees"]'

# Stops a run in ./out at its Nth item.
stop_at() {
    expect_status 75 env "SABOTAGE=item $1 kill -USR1 \$PPID" "$saboteur" "${train[@]}" --set run.threads=1
}

test_killed_runs_resume() {
    prepare_training
    kill_and_resume 10 "$amtrain" "${train[@]}"
}

test_resume_repeats_no_saved_pass() {
    prepare_training
    stop_at 400
    stop_at 700
    expect_status 0 "$amtrain" "${train[@]}"
    expect_text 'resuming after pass'
    expect_same_model reference out
    local passes='select(.event == "pass") | [.passes, .loglik_per_frame]'
    diff <(jq -c "$passes" reference/events.jsonl) <(jq -c "$passes" out/events.jsonl)
}

test_finished_run_has_nothing_to_redo() {
    prepare_training
    expect_status 0 "$amtrain" "${train[@]}"
    expect_redone '[]' --set run.threads=3 --set run.kernel=portable
    expect_json out/status.json '.ranks[0].items == 0'
}

test_damaged_newest_checkpoint_gives_way_to_the_one_before() {
    prepare_training
    stop_at 200
    stop_at 130
    cp -r out stopped
    printf 'XXXX' | dd of=out/checkpoints/latest bs=1 seek=500 conv=notrunc status=none
    expect_status 0 "$amtrain" "${train[@]}"
    expect_text 'passing over out/checkpoints/latest: it is damaged'
    expect_text 'resuming after pass [1-9]'
    expect_same_model reference out

    rm -r out && mv stopped out
    truncate -s 3 out/checkpoints/*
    expect_redone "$all_stages"
}

test_changed_settings_redo_only_their_stages() {
    prepare_training
    expect_status 0 "$amtrain" "${train[@]}"
    expect_redone '["mixtures"]' --set model.densities=4
    expect_redone '["lda", "mixtures", "mllt", "trees"]' --set model.senones=170
    expect_redone "$all_stages" --set model.states=5
    expect_redone "$all_stages" --set frontend.lowerf=200
}

test_changed_input_is_never_served_from_the_cache() {
    copy_small_corpus
    local recording=project/wav/m1/train-0.wav
    cp --remove-destination "$small/wav/m1/train-0.wav" $recording
    project=project prepare_training
    expect_status 0 "$amtrain" "${train[@]}"

    touch $recording
    expect_redone '[]'
    expect_json out/status.json '.ranks[0].items == 1'

    # The same name, inode, size and modification time.
    touch -r $recording stamp
    dd if="$small/wav/m2/train-1.wav" of=$recording bs=2000 skip=5 seek=5 count=1 conv=notrunc status=none
    touch -r stamp $recording
    expect_redone "$all_stages"

    sed -i '2s/<s> [a-z]*/<s> orange zero/' project/etc/demo_train.transcription
    expect_redone "$all_stages"
    sed -i 's/^\(zero .*\) [^ ]*$/\1/' project/etc/demo.dic
    expect_redone "$all_stages"
}

test_damaged_cache_is_made_again() {
    prepare_training
    stop_at 200
    printf 'XXXX' | dd of=out/cepstra.cache bs=1 seek=400000 conv=notrunc status=none
    expect_status 0 "$amtrain" "${train[@]}"
    expect_text 'resuming after pass'
    expect_same_model reference out
}

test_second_master_is_refused() {
    prepare_training
    start "$amtrain" "${train[@]}" "${endless[@]}"
    await_passes 1
    expect_status 1 "$amtrain" "${train[@]}"
    expect_text 'another amtrain is already running in out'
    await_passes 1
    expect_status 0 "$amtrain" stop out
    expect_end 75
}

# The disk fills at the cache, at a checkpoint and at the model in turn.
test_full_disk_leaves_the_last_checkpoint_good() {
    isolate
    prepare_training
    local kilobytes failures=0 needed
    needed=$(du -sk reference | cut -f1)
    mkdir out
    mount -t tmpfs -o size=100k disk out
    for ((kilobytes = 200; kilobytes < needed * 9 / 10; kilobytes += needed / 10)); do
        mount -o remount,size=${kilobytes}k out
        ! "$amtrain" "${train[@]}" >log 2>&1 || break
        expect_text '^amtrain: cannot write out/.*free some space'
        expect_no_text 'damaged'
        [[ ! -e out/model ]]
        failures=$((failures + 1))
    done
    ((failures > 4))
    mount -o remount,size=100m out
    expect_status 0 "$amtrain" "${train[@]}"
    expect_text 'resuming after pass'
    expect_no_text 'damaged'
    expect_same_model reference out
}

test_finished_model_survives_later_runs_that_fail() {
    copy_small_corpus
    project=project prepare_training
    expect_status 0 "$amtrain" "${train[@]}"
    train+=(--set model.states=5)
    stop_at 300
    expect_same_model reference out
    expect_status 137 env 'SABOTAGE=item 300 kill -KILL $PPID' "$saboteur" "${train[@]}"
    expect_same_model reference out
    expect_status 1 prlimit --fsize=100000 "$amtrain" "${train[@]}"
    expect_same_model reference out
    rm -r project/wav/m*
    expect_status 1 "$amtrain" "${train[@]}"
    expect_same_model reference out
}
