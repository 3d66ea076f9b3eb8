# shellcheck shell=bash disable=SC2154,SC2016 # variables come from support/; some text is for others
# scripts/amtrain-job, with no scheduler.
# One at a time, as they have short timeouts.
. "$root/test/support/cluster.sh"

export AMTRAIN=$amtrain AMTRAIN_RANKS_PER_NODE=2

start_slow_job() {
    prepare_training
    start env AMTRAIN="$saboteur" "SABOTAGE=slow 10" "$@" "$job" "${train[@]}"
    await_passes 1
}

# The launcher is the wrapper's only child that carries its mark.
signal_launcher() {
    kill "-$1" "$(pgrep -P "$started" | grep -xFf <(processes AMTRAIN_JOB_MARK=))"
}

# A stand-in for mpirun of this version, which writes its arguments to ./arguments.
fake_mpirun() {
    mkdir -p bin
    printf '#!/bin/sh\n[ "$1" != --version ] || exec echo "%s"\necho "$*" >arguments\n' "$1" >bin/mpirun
    chmod +x bin/mpirun
    export PATH=$PWD/bin:$PATH AMTRAIN_RESTARTS=0
}

test_trains_and_leaves_the_users_text_alone() {
    prepare_training
    local out='-a b; $(touch x) `touch x` * "c"'
    start "$job" "${train[@]}" -o "./$out"
    expect_end 0
    expect_same_model reference "./$out"
    expect_json "./$out/status.json" '.ranks | length == 2'

    rm -r "./$out"
    start env AMTRAIN_ARGS="${train[*]@Q} -o './$out'" "$job"
    expect_end 0
    expect_same_model reference "./$out"
    [[ ! -e x ]]
}

test_finds_amtrain_beside_itself_or_on_path() {
    mkdir beside alone bin
    cp "$job" "$amtrain" beside/
    cp "$job" alone/
    ln -s "$amtrain" bin/
    unset AMTRAIN
    expect_status 0 beside/amtrain-job --version
    expect_text '^amtrain [0-9]'
    expect_status 0 env PATH="$PWD/bin:$PATH" alone/amtrain-job --version
    expect_status 1 env AMTRAIN=absent alone/amtrain-job --version
    expect_text 'cannot find absent; put it beside'
}

test_status_is_the_runs_own() {
    prepare_training
    expect_status 2 "$job"
    expect_status 2 "$job" train
    expect_status 2 env AMTRAIN_RESTARTS=many "$job" "${train[@]}"
    expect_status 2 env AMTRAIN_ARGS="train 'open" "$job"
    expect_status 1 env AMTRAIN_HOSTFILE=absent "$job" "${train[@]}"
    expect_text 'cannot read the list of nodes, absent'
    expect_status 1 "$job" train nowhere -o out
    expect_no_text 'starting it again'
    expect_status 75 "$job" "${train[@]}" "${endless[@]}" --set run.max_seconds=0.1
    expect_status 0 "$job" doctor
    expect_text '^rank 1 on'
}

test_earlier_runs_status_is_not_taken_for_this_ones() {
    prepare_training
    expect_status 1 env AMTRAIN_LAUNCHER=true AMTRAIN_RESTARTS=2 "$job" "${train[@]}" -o reference
    [[ $(grep -c 'starting it again' log) == 2 ]]
    expect_text 'no restart is left'
}

test_flags_suit_the_version_and_the_allocation() {
    printf 'a\na\nb\na\nc\n' >nodes
    printf 'a 8 all.q@a UNDEFINED\nb 4 all.q@b UNDEFINED\n' >pe
    unset AMTRAIN_RANKS_PER_NODE
    fake_mpirun 'mpirun (Open MPI) 4.1.4'
    expect_status 1 env PBS_NODEFILE=nodes AMTRAIN_AGENT='rsh -n' "$job" train project -o out
    expect_text '^-n 3 --map-by ppr:1:node.* --bind-to none --host a:1,b:1,c:1 --enable-recovery' arguments
    expect_text "plm_rsh_agent rsh -n .* $amtrain train project -o out\$" arguments
    fake_mpirun 'mpirun (Open MPI) 5.0.3'
    expect_status 1 env PE_HOSTFILE=pe AMTRAIN_MPIRUN='mpirun -x A' "$job" train project -o out
    expect_text '^-x A -n 2 .* --host a:1,b:1 --with-ft ulfm /' arguments
    fake_mpirun 'HYDRA build details:'
    expect_status 1 "$job" train project -o out
    expect_text "not Open MPI's"
}

test_node_is_left_out_only_after_two_failed_launches() {
    printf '%s\n' sound unlucky gone >nodes
    fake_mpirun 'mpirun (Open MPI) 4.1.4'
    cat >>bin/mpirun <<'END'
case $* in
*' --host unlucky:2 true') ! mkdir tried ;;
*' --host gone:2 true') echo >>tries && false ;;
esac
END
    expect_status 1 env AMTRAIN_HOSTFILE=nodes AMTRAIN_RESTARTS=1 "$job" train project -o out
    expect_text ' --host sound:2,unlucky:2 ' arguments
    expect_text 'going on without gone,'
    [[ -d tried && $(wc -l <tries) == 2 ]]
}

test_site_launcher() {
    prepare_training
    start env AMTRAIN_LAUNCHER="env 'A=b c' mpirun --oversubscribe -n 3" "$job" "${train[@]}"
    expect_end 0
    expect_json out/status.json '.ranks | length == 3'
    expect_same_model reference out
}

test_killed_launcher_is_started_again() {
    start_slow_job
    kill -STOP "$(rank_process 0)" # or it might finish by itself
    signal_launcher KILL
    expect_end 0
    expect_text 'starting it again' run.log
    expect_same_model reference out
}

test_hung_run_is_started_again() {
    start_slow_job AMTRAIN_HANG_SECONDS=5
    kill -STOP "$(rank_process 0)"
    signal_launcher STOP
    expect_end 0
    expect_text 'no news from the run' run.log
    expect_same_model reference out
}

test_rank_0_that_dies_before_mpi_has_started() {
    prepare_training
    printf '#!/bin/bash\n[[ $OMPI_COMM_WORLD_RANK != 0 ]] || ! mkdir died || exit 3\nexec %q "$@"\n' "$amtrain" >amtrain
    chmod +x amtrain
    start env AMTRAIN="$PWD/amtrain" AMTRAIN_START_SECONDS=3 "$job" "${train[@]}"
    expect_end 0
    expect_text 'starting it again' run.log
    expect_same_model reference out
}

test_last_start_may_be_slow() {
    prepare_training
    start env AMTRAIN_LAUNCHER="sh -c 'sleep 3; \"\$@\"' launcher" AMTRAIN_START_SECONDS=1 AMTRAIN_RESTARTS=1 "$job" "${train[@]}"
    expect_end 0
    expect_text 'still there after 1 s' run.log
}

test_launcher_that_lingers_is_ended() {
    prepare_training
    start env AMTRAIN_LAUNCHER="sh -c '\"\$@\"; sleep 1000' launcher" "$job" "${train[@]}"
    expect_end 0
    expect_no_text 'starting it again' run.log
}

test_warning_signal_stops_it_cleanly() {
    prepare_training
    local signal
    for signal in USR1 TERM; do
        start "$job" "${train[@]}" "${endless[@]}"
        await_passes 1
        kill -$signal "$started"
        expect_end 75
        expect_json out/status.json '.state == "stopped"'
    done
}

test_second_job_leaves_the_first_alone() {
    prepare_training
    start "$job" "${train[@]}" "${endless[@]}"
    await_passes 1
    expect_status 1 "$job" "${train[@]}"
    expect_text 'another amtrain is already running'
    expect_no_text 'starting it again'
    await_passes 1
    expect_status 0 "$job" stop out
    expect_end 75
}
