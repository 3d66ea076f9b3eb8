# shellcheck shell=bash disable=SC2154 # variables come from support/
# Losses on one host that take several timeouts.
# One at a time, as they have short timeouts.
. "$root/test/support/cluster.sh"

test_worker_killed_while_it_passes_the_model_on() {
    prepare_training
    # No pass waits for a rank that holds no work, so rank 0 must outlast the timeout.
    survive "item 300 sleep 4" "share 12 $die" "" ""
    expect_lost '[1]'
}

test_run_goes_on_down_to_rank_0_alone() {
    prepare_training
    survive "" "item 40 $die" "sums 3 $die" "item 41 $die"
    expect_lost '[1, 2, 3]'
}

test_frozen_worker_under_plain_mpirun_leaves_the_true_status() {
    prepare_training
    sabotaged "" "sums 1 $freeze"
    start mpirun "${ranks[@]}"
    expect_end 0
    expect_lost '[1]'

    train+=("${endless[@]}")
    sabotaged "" "item 100 $freeze"
    start mpirun "${ranks[@]}"
    await grep 'left out' run.log
    expect_status 0 "$amtrain" stop out
    expect_end 75
}

test_dropped_worker_that_wakes_does_no_harm() {
    prepare_training
    train+=("${endless[@]}")
    sabotaged "" "item 100 $freeze" ""
    start mpirun "${ranks[@]}"
    await grep 'left out' run.log
    kill -CONT "$(rank_process 1)"
    await has_no_process 'OMPI_COMM_WORLD_RANK=1$'
    await_passes 5
    expect_status 0 "$amtrain" stop out
    expect_end 75
}

test_rank_that_hangs_inside_mpi_exits() {
    prepare_training
    train+=("${endless[@]}")
    # shellcheck disable=SC2016 # expanded by the deed's shell
    sabotaged "" 'probe 500 while kill -0 $PPID; do sleep 0.1; done'
    start mpirun "${recovery[@]}" "${ranks[@]}"
    await grep 'a call into MPI has not returned' run.log
    await has_no_process 'OMPI_COMM_WORLD_RANK=1$'
}
