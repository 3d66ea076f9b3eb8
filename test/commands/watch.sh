# shellcheck shell=bash disable=SC2154 # variables come from support/
# Clean stops, `amtrain status` and `amtrain doctor`.
# One at a time, as they have short timeouts.
. "$root/test/support/cluster.sh"

# The same bytes as ./reference, but slowly enough to be stopped on the way.
start_slowly() {
    start "$@" env "SABOTAGE=slow 100" "$saboteur" "${train[@]}"
    await_passes 1
}

# expect_clean_stop REASON: and that the run then goes on to the same model.
expect_clean_stop() {
    expect_end 75
    expect_json out/status.json ".state == \"stopped\" and (.message | contains(\"$1\"))"
    local passes
    passes=$(jq .passes out/status.json)
    expect_status 0 "$amtrain" "${train[@]}"
    expect_text "resuming after pass $passes,"
    expect_same_model reference out
}

test_stop_command() {
    prepare_training
    start_slowly mpirun --oversubscribe -n 3
    expect_status 0 "$amtrain" stop out
    expect_clean_stop 'amtrain stop'
    expect_status 1 "$amtrain" stop out
    expect_text 'no amtrain is running in out'
}

test_usr1_to_mpirun() {
    prepare_training
    start_slowly mpirun --oversubscribe -n 3
    kill -USR1 "$started"
    expect_clean_stop 'a signal'
}

test_ctrl_c_when_alone() {
    prepare_training
    start_slowly
    kill -INT "$started"
    expect_clean_stop 'a signal'
}

test_wall_time_budget() {
    prepare_training
    start "$amtrain" "${train[@]}" "${endless[@]}" --set run.max_seconds=0.5
    expect_end 75
    expect_json out/status.json '.state == "stopped" and (.message | contains("run.max_seconds"))'
    expect_json out/status.json '.seconds >= 0.5'
}

test_status_tells_a_live_master_from_a_dead_one() {
    prepare_training
    start mpirun --oversubscribe -n 3 "$amtrain" "${train[@]}" "${endless[@]}"
    await jq -e '.seconds_left > 0' out/status.json
    expect_status 0 "$amtrain" status out
    expect_text '^state: +running$'
    expect_text '^stage: +[a-z]+, [0-9]+ passes done'
    expect_text 'so far, about [0-9:]+ left'
    [[ $(grep -cE '^ +[012]  .* in .*%$' log) == 3 ]]

    kill -STOP "$(rank_process 0)"
    await grep -E 'State:.*stopped' "/proc/$(rank_process 0)/status"
    jq '.updated -= 100' out/status.json >older.json && cp older.json out/status.json
    expect_status 0 "$amtrain" status out
    expect_text '^state: +silent'

    await end_processes
    expect_status 0 "$amtrain" status out
    expect_text '^state: +dead; .* same command to resume'
    expect_status 1 "$amtrain" status nowhere
}

# A stop waits for the item under way, which keeps the control thread from its own writes.
test_heartbeat_goes_on_through_a_long_step() {
    prepare_training
    # shellcheck disable=SC2016 # expanded by the deed's shell
    start env 'SABOTAGE=item 100 kill -USR1 $PPID; touch busy; until [ -e go ]; do sleep 0.1; done' \
        "$saboteur" "${train[@]}"
    await test -e busy
    await jq -e '.state == "running" and .updated > .started + .seconds + 1' out/status.json
    touch go
    expect_end 75
}

test_each_pass_accounts_for_its_time() {
    prepare_training
    expect_status 0 mpirun --oversubscribe -n 3 "$amtrain" "${train[@]}"
    jq -s 'map(select(.event == "pass"))' out/events.jsonl >passes.json
    expect_json passes.json 'length > 5 and all(.compute_seconds > 0 and .communication_seconds > 0
        and .idle_seconds >= 0
        and (.compute_seconds + .communication_seconds + .idle_seconds - .pass_seconds | fabs) < 1e-5)'
}

test_doctor_describes_each_rank_and_link() {
    expect_status 0 mpirun --oversubscribe -n 2 "$amtrain" doctor
    local line
    for line in '^rank [01] on' 'cpu: .* kernel, [0-9.]+ billion' 'cores: +[1-9][0-9]* usable' \
        'memory: +[1-9][0-9]* MB available; address space' 'build: +[0-9]+; Open MPI v[45].*libsndfile'; do
        [[ $(grep -cE "$line" log) == 2 ]] || fail "$(cat log)"$'\n'"expected twice: $line"
    done
    expect_text 'link: +latency [0-9.]+ us, bandwidth [1-9][0-9]* MB/s'
}

test_doctor_gives_cures() {
    train=(doctor)
    sabotaged "" "memory 200"
    expect_status 0 mpirun "${ranks[@]}"
    expect_text '^- rank 1 on .* may use only [0-9]+ MB.*ulimit -v'
    expect_no_text '^- rank 0 on .* may use only'

    expect_status 0 mpirun --oversubscribe -n $(($(getconf _NPROCESSORS_ONLN) + 1)) "$amtrain" doctor
    expect_text '^- rank 0 on .* ranks on [0-9]+ cores; start one rank per node'
}
