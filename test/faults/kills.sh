# shellcheck shell=bash disable=SC2154 # variables come from support/
# One at a time, as they have short timeouts.
. "$root/test/support/cluster.sh"

test_whole_job_killed_at_50_moments() {
    isolate
    ip link set lo up
    mount -t tmpfs memory /dev/shm # killed ranks leave their shared memory behind
    export TMPDIR=/dev/shm
    need_real_corpus an4
    settings+=(--set recipe=fast)
    project="$corpus" prepare_training
    train+=(--set run.worker_timeout=60)
    kill_and_resume 50 mpirun --oversubscribe --bind-to none -n 3 "$amtrain" "${train[@]}"
}
