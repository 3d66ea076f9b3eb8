# shellcheck shell=bash disable=SC2154 # variables come from support/
# Every use of threads, briefly, for the sanitisers.
. "$root/test/support/cluster.sh"

settings=(--set run.threads=3 --set train.max_passes=2 --set model.densities=2 --set model.senones=100)

test_every_stage_and_command() {
    need_small_corpus
    expect_status 0 "$amtrain" train "$small" -o out "${settings[@]}" --set recipe=best --set mmi.passes=1
    expect_text 'stage mmi'
    local command
    for command in check accumulate align adapt evaluate; do
        expect_status 0 "$amtrain" $command "$small" --model out/model -o $command --set run.threads=3
    done
}

test_shared_codebooks() {
    need_small_corpus
    expect_status 0 "$amtrain" train "$small" -o out "${settings[@]}" --set model.type=ptm \
        --set model.densities=8 --set recipe=fast
}

test_ranks_that_are_stopped_and_go_on() {
    settings+=(--set recipe=sphinxtrain)
    prepare_training
    # shellcheck disable=SC2016 # expanded by the deed's shell
    sabotaged 'item 50 kill -USR1 $PPID; sleep 1' "" "" ""
    start mpirun "${ranks[@]}"
    expect_end 75
    expect_status 0 mpirun --oversubscribe --bind-to none -n 4 "$amtrain" "${train[@]}"
    expect_lost '[]'
}

test_worker_killed() {
    settings+=(--set recipe=sphinxtrain --set run.worker_timeout=5)
    prepare_training
    survive "" "item 30 $die" ""
    expect_lost '[1]'
}
