# shellcheck shell=bash disable=SC2154 # variables come from support/
# Ranks that die, freeze, crawl, crash or do not fit.
# One at a time, as they have short timeouts.
. "$root/test/support/cluster.sh"

test_worker_killed_in_compute() {
    prepare_training
    survive "" "" "item 100 $die"
    expect_lost '[2]'
    expect_text 'rank 2 on .* is left out' out/events.jsonl
}

test_worker_killed_in_reduction() {
    prepare_training
    survive "" "sums 2 $die" "" ""
    expect_lost '[1]'
}

test_frozen_worker() {
    prepare_training
    survive "" "item 100 $freeze" ""
    expect_lost '[1]'
    expect_text 'rank 1 on .* silent for 3 s' run.log
}

test_slow_ranks_are_not_taken_for_dead() {
    prepare_training
    survive "item 10 sleep 4" "item 10 sleep 4" ""
    [[ $(grep -c '^sabotage: item' run.log) == 2 ]]
    expect_lost '[]'
}

test_slow_rank_gets_less_work() {
    prepare_training
    survive "slow 5" "slow 50"
    expect_lost '[]'
    expect_json out/status.json '.ranks[1].items > 0 and .ranks[0].items > 3 * .ranks[1].items'
}

# expect_poison DEED DEATHS WORKERS: rank 0 would die of the item too.
expect_poison() {
    local plans=("poison 0 $1" "poison 50 $1")
    while ((${#plans[@]} <= $3)); do plans+=("poison 0 $1"); done
    prepare_training
    sabotaged "${plans[@]}"
    start mpirun "${recovery[@]}" "${ranks[@]}"
    expect_end any
    expect_json out/status.json ".state == \"failed\" and (.message | startswith(\"$(readlink poison) \"))"
    [[ $(grep -c '^sabotage: poison' run.log) == "$2" ]] || fail "$(cat run.log)"
}

test_utterance_that_kills_two_workers_is_named() {
    expect_poison "$die" 2 3
}

test_utterance_that_crashes_two_workers_is_named() {
    expect_poison crash 2 3
}

test_crash_is_reported_and_not_risked_on_rank_0() {
    expect_poison crash 1 1
    expect_text "rank 1 on $(hostname) crashed with a bus error while working on $(readlink poison)" run.log
    expect_text 'saboteur\(.*\+0x[0-9a-f]+\)' run.log
}

test_node_with_too_little_memory_is_left_out() {
    prepare_training
    sabotaged "" "memory 50" ""
    start mpirun "${ranks[@]}"
    expect_end 0
    expect_lost '[1]'
    expect_text 'rank 1 on .* is left out: it has [0-9]+ MB of memory, and the model needs' run.log
}

test_other_build_is_refused() {
    prepare_training
    sabotaged "" "" "build 1"
    start mpirun "${ranks[@]}"
    expect_end 1
    expect_text 'rank 2 on .* is build other, .* install the same one' run.log
}

test_rank_without_its_kernel_is_named() {
    prepare_training
    local foreign=neon
    [[ $(uname -m) != aarch64 ]] || foreign=avx2
    expect_status 1 mpirun --oversubscribe -n 1 "$amtrain" "${train[@]}" : \
        -n 1 "$amtrain" "${train[@]}" --set run.kernel=$foreign
    expect_text "^amtrain: rank 1 on .* cannot run the kernel"
}

test_workers_exit_when_rank_0_goes_silent() {
    prepare_training
    sabotaged "item 100 $freeze" "" ""
    start mpirun "${recovery[@]}" "${ranks[@]}"
    await grep 'rank 1 on .* exits, as rank 0' run.log
    await grep 'rank 2 on .* exits, as rank 0' run.log
    await has_no_process 'OMPI_COMM_WORLD_RANK=[12]$'
}

test_workers_exit_when_rank_0_dies_and_the_run_resumes() {
    prepare_training
    sabotaged "item 400 $die" "" ""
    start mpirun "${recovery[@]}" "${ranks[@]}"
    expect_end any
    expect_json out/status.json '.state == "running"'
    survive "" ""
    expect_lost '[]'
}

test_twenty_four_ranks_count_every_utterance_once() {
    prepare_training
    train+=(--set run.worker_timeout=60)
    start mpirun --oversubscribe --bind-to none -n 24 "$amtrain" "${train[@]}"
    expect_end 0
    expect_lost '[]'
    expect_json out/status.json ".frames == $(jq .frames reference/status.json) and .utterances_used == 60"
}

test_workers_need_no_settings_of_their_own() {
    prepare_training
    start mpirun --oversubscribe -n 1 "$amtrain" "${train[@]}" : \
        -n 1 "$amtrain" train nowhere -o elsewhere --set model.densities=2 --set run.kernel=portable
    expect_end 0
    expect_lost '[]'
    expect_json out/status.json '.ranks[1] | .kernel == "portable" and .items > 0'
    [[ ! -e elsewhere ]]
}

test_threads_bound_to_one_core_are_pointed_out() {
    (($(nproc) > 1)) || skip "needs two cores"
    prepare_training
    expect_status 0 mpirun -n 1 --bind-to hwthread "$amtrain" "${train[@]}" --set run.threads=16
    expect_text 'rank 0 on .* has 16 threads, but is bound to 1 of .* --bind-to none'
}

test_srun_without_pmix_is_refused() {
    prepare_training
    expect_status 1 env SLURM_STEP_NUM_TASKS=4 "$amtrain" "${train[@]}"
    expect_text 'srun --mpi=pmix'
}
