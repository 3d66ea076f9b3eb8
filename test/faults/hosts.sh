# shellcheck shell=bash disable=SC2154,SC2016 # variables come from support/; deeds expand later
# Four hosts over TCP, all named "localhost".
# One at a time, as they have short timeouts.
. "$root/test/support/cluster.sh"
. "$root/test/support/hosts.sh"

# run_sabotaged RANK PLAN [RANK PLAN]...: trains through the wrapper, with ranks that go wrong.
run_sabotaged() {
    {
        echo '#!/bin/bash'
        printf '[[ $OMPI_COMM_WORLD_RANK != %s ]] || export SABOTAGE=%q\n' "$@"
        printf 'exec %q "$@"\n' "$saboteur"
    } >amtrain
    chmod +x amtrain
    start env AMTRAIN="$PWD/amtrain" "$job" "${train[@]}"
    await has_ended
    await has_no_process OMPI_COMM_WORLD_RANK=
    ip -n $subnet.2 link set eth0 up # Open MPI's daemon there learns only now that the job is over
    expect_end 0
    [[ $(grep -c '^sabotage: ' run.log) == $(($# / 2)) ]] || fail "$(cat run.log)"$'\n''a fault did not happen'
    expect_no_text 'starting it again|sabotage failed' run.log
}

expect_four_working_hosts() {
    expect_lost '[]'
    expect_json out/status.json '.ranks | length == 4 and all(.host == "localhost" and .items > 0)'
}

test_an4_with_the_project_on_rank_0_only() {
    isolate
    need_real_corpus an4
    make_hosts 4
    project="$corpus" prepare_training
    hide_from_workers "$corpus"
    hide_from_workers "$PWD"
    "$agent" $subnet.2 "test ! -e $corpus/etc && test ! -e $PWD/hosts"
    start "$job" "${train[@]}"
    expect_end 0
    expect_four_working_hosts
    # The recordings went over the network, and not through shared memory.
    ip -s -j link show >links.json
    expect_json links.json '[.[] | select(.ifname | startswith("to")).stats64.tx.bytes > 1e6] == [true, true, true]'
}

test_stand_in_for_pbs() {
    isolate
    make_hosts 4
    prepare_training
    mkdir bin
    ln -s "$saboteur" bin/amtrain
    unset AMTRAIN AMTRAIN_HOSTFILE
    PATH=$PWD/bin:$PATH
    start "$root/test/support/qsub" -v "AMTRAIN_ARGS=${train[*]@Q}" "$job"
    await_passes 1
    kill -USR1 "$started"
    expect_end 75
    start "$root/test/support/qsub" -v "AMTRAIN_ARGS=${train[*]@Q}" "$job"
    expect_end 0
    expect_text 'resuming after pass' run.log
    expect_four_working_hosts
}

test_worker_killed_in_compute() {
    isolate
    make_hosts 4
    prepare_training
    run_sabotaged 2 'item 100 kill -KILL $PPID'
    expect_lost '[2]'
}

test_worker_killed_in_reduction() {
    isolate
    make_hosts 4
    prepare_training
    run_sabotaged 1 'sums 2 kill -KILL $PPID'
    expect_lost '[1]'
}

# While features are computed, recordings stream to the worker as it dies.
test_worker_killed_while_rank_0_writes_to_it() {
    isolate
    need_real_corpus an4
    make_hosts 4
    project=$corpus prepare_training
    local item
    for item in 20 35 50; do
        rm -rf out
        run_sabotaged 1 "item $item kill -KILL \$PPID"
        expect_lost '[1]'
    done
}

test_frozen_worker() {
    isolate
    make_hosts 4
    prepare_training
    run_sabotaged 1 'sums 2 kill -STOP $PPID'
    expect_lost '[1]'
}

test_cut_link() {
    isolate
    make_hosts 4
    prepare_training
    run_sabotaged 1 'item 100 ip link set eth0 down'
    expect_lost '[1]'
}

# cut_off HOST: a deed that sends this host's packets for another astray.
cut_off() {
    echo "ip neighbour replace $subnet.$1 lladdr 02:00:00:00:00:01 dev eth0"
}

# Rank 1 passes the model on to rank 3. No pass waits for a rank that has no model, so rank 0 holds
# the run up until the cut is noticed, at an item that comes after those of the first three jobs.
test_cut_link_between_two_workers_on_the_models_way() {
    isolate
    make_hosts 4
    prepare_training
    run_sabotaged 1 "share 3 $(cut_off 4)" 0 'item 200 until grep -q "cannot reach" run.log; do sleep 0.1; done'
    expect_lost '[]'
    expect_text 'some workers cannot reach each other' run.log
}

test_cut_link_between_two_workers_on_the_sums_way() {
    isolate
    make_hosts 4
    prepare_training
    run_sabotaged 3 "relay 1 $(cut_off 2)"
    expect_lost '[]'
    expect_text 'some workers cannot reach each other' run.log
}

test_restart_leaves_out_a_host_that_is_gone() {
    isolate
    make_hosts 4
    prepare_training
    start env AMTRAIN="$saboteur" "$job" "${train[@]}" "${endless[@]}"
    await_passes 1
    ip netns pids $subnet.3 >doomed
    ip netns delete $subnet.3
    processes AMTRAIN_JOB_MARK= >>doomed
    xargs kill -KILL <doomed || true
    await grep "starting it again" run.log
    await jq -e '.ranks | length == 3 and all(.items > 0)' out/status.json
    expect_text "going on without $subnet.3," run.log
    expect_status 0 "$amtrain" stop out
    expect_end 75
}

# The worker's many threads draw a partition that takes twice the timeout to arrive.
test_slow_link_is_not_taken_for_a_cut_one() {
    isolate
    need_real_corpus an4
    make_hosts 2
    tc qdisc add dev to2 root tbf rate 8mbit burst 64k latency 100ms
    printf '#!/bin/sh\nexec %s "$@" --set run.threads=$((1 + 149 * OMPI_COMM_WORLD_RANK))\n' "$saboteur" >amtrain
    chmod +x amtrain
    start env AMTRAIN="$PWD/amtrain" "$job" train "$corpus" -o out "${settings[@]}"
    await jq -e '.ranks[1] | .items > 100 or (.alive | not)' out/status.json
    expect_json out/status.json '.ranks[1].alive'
    kill -USR1 "$started"
    expect_end 75
}

test_doctor_finds_the_slow_link() {
    isolate
    make_hosts 3
    tc qdisc add dev to3 root tbf rate 100mbit burst 64k latency 100ms
    expect_status 0 "$job" doctor
    expect_text '^- rank 2 on localhost has a slow link, of [12]?[0-9] MB/s.*btl_tcp_if_include'
}
