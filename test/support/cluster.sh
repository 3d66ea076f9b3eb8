# shellcheck shell=bash disable=SC2016,SC2034,SC2154 # variables are shared with tests; $ in inner shells
# For tests of ranks, faults and jobs.

saboteur=$(dirname "$amtrain")/test/faults/saboteur/saboteur
job=$root/scripts/amtrain-job
recovery=(--enable-recovery)
[[ $(mpirun --version 2>&1) != *") 5."* ]] || recovery=(--with-ft ulfm)

# Sums of several chunks, and a timeout that a busy machine does not reach by itself.
settings=(--set model.densities=8 --set train.frames_per_density=1 --set run.worker_timeout=3)
# Enough passes that the run does not end by itself within a test.
endless=(--set train.min_passes=1000 --set train.max_passes=1000)

mark=$PWD
export TEST_MARK=$mark

# What this test started, with VARIABLE=VALUE in its environment if that is given.
processes() {
    local found
    mapfile -t found < <(TEST_MARK='' grep -lsxzF "TEST_MARK=$mark" /proc/[0-9]*/environ || true)
    { grep -lsz "^${1:-}" "${found[@]}" </dev/null || true; } | cut -sd/ -f3
}

# Succeeds once there is none left to kill.
end_processes() {
    xargs -r kill -KILL <<<"$(processes)" 2>/dev/null || true
    has_no_process ""
}
trap 'end_processes || true' EXIT

rank_process() {
    processes "OMPI_COMM_WORLD_RANK=$1\$" | grep -m 1 .
}

has_no_process() {
    [[ -z $(processes "$1") ]]
}

# await COMMAND...: until it succeeds.
await() {
    local deadline=$((SECONDS + ${AWAIT_SECONDS:-90}))
    until "$@" >/dev/null 2>&1; do
        ((SECONDS < deadline)) || fail "$(tail -n 20 ./*log)"$'\n'"waited in vain for: $*"
        sleep 0.02
    done
}

# await_passes N [OUT]: until the journal has N more passes.
await_passes() {
    local events=${2:-out}/events.jsonl before
    before=$(grep -sc '"event": "pass"' "$events") || true
    await awk -v n=$((before + $1)) '/"event": "pass"/ { n-- } END { exit n > 0 }' "$events"
}

# start COMMAND...: in the background, with its output in ./run.log.
start() {
    : >run.log # here, or a test could find what the run before wrote
    "$@" >run.log 2>&1 &
    started=$!
}

has_ended() {
    ! kill -0 "$started"
}

# expect_end STATUS, of what `start` started; "any" for a status that mpirun does not pass on.
expect_end() {
    local status=0
    await has_ended
    wait "$started" || status=$?
    [[ $1 == any || $status == "$1" ]] || fail "$(tail -n 30 run.log)"$'\n'"expected status $1, got $status"
    await has_no_process ""
}

# Sets $train to the arguments that train $project (by default the small corpus) into ./out, and
# puts an undisturbed run's result in ./reference.
prepare_training() {
    need_small_corpus
    train=(train "${project:-$small}" "${settings[@]}" -o out)
    expect_status 0 "$amtrain" "${train[@]}" -o reference
}

# sabotaged PLAN...: sets $ranks to mpirun's arguments for a rank per plan; "" is a sound rank.
sabotaged() {
    local plan
    ranks=()
    for plan; do
        ranks+=(: -n 1 env "SABOTAGE=$plan" "$saboteur" "${train[@]}")
    done
    ranks=(--oversubscribe --bind-to none "${ranks[@]:1}")
}

# expect_lost RANKS, as a JSON array: the run finished without just those, and made the same model.
expect_lost() {
    expect_json out/status.json ".state == \"finished\" and [.ranks[] | select(.alive | not).rank] == $1"
    expect_same_model reference out
}

# Starts the calling test again in namespaces of its own, where it has only a loopback network and
# from which no process or mount can escape.
isolate() {
    local apart=(unshare -n -p -m -u -i -f --mount-proc --kill-child)
    if [[ -n ${ISOLATED:-} ]]; then
        unset ISOLATED
        return
    fi
    "${apart[@]}" true 2>/dev/null || skip "needs root and namespaces"
    trap - EXIT ERR
    ISOLATED=yes exec env -u TEST_MARK "${apart[@]}" bash -c \
        '. "$root/test/support/harness.sh"; . "$1"; "$2"' "$0" "${BASH_SOURCE[-1]}" "${FUNCNAME[-1]}"
}

# kill_and_resume TIMES COMMAND...: kills the whole job at seeded moments, anywhere from its start
# to its end, and starts it again. Each run that gets to its end must match ./reference.
kill_and_resume() {
    local kills=0 began=${EPOCHREALTIME/./} span
    expect_status 0 "${@:2}"
    span=$(((${EPOCHREALTIME/./} - began) / 1000))
    RANDOM=1
    while ((kills < $1)); do
        if jq -e '.state == "finished"' out/status.json >/dev/null 2>&1; then
            expect_same_model reference out
            rm -r out
        fi
        start "${@:2}"
        sleep "$((RANDOM % span))e-3"
        has_ended 2>/dev/null || kills=$((kills + 1))
        kill -KILL "$started" 2>/dev/null || true
        await end_processes
        wait "$started" 2>/dev/null || true
        expect_no_text 'warning|amtrain: [^r]' run.log
    done
    expect_status 0 "${@:2}"
    expect_same_model reference out
}

# Deeds for the saboteur.
die='kill -KILL $PPID' freeze='kill -STOP $PPID'

# survive PLAN...: under mpirun's recovery, every planned fault happens and the run ends with 0.
survive() {
    sabotaged "$@"
    start mpirun "${recovery[@]}" "${ranks[@]}"
    expect_end 0
}
