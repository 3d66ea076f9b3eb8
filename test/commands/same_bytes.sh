# shellcheck shell=bash
# The model must not depend on who computes it.
# One at a time, so that every rank is quick enough to get work.
. "${root:?}/test/support/harness.sh"

kernels_here() {
    for kernel in avx512 avx2 neon portable; do
        if "$amtrain" doctor --set run.kernel=$kernel >/dev/null 2>&1; then echo $kernel; fi
    done
}

# expect_same_on_any_cluster PROJECT SETTING...
expect_same_on_any_cluster() {
    local train=("$amtrain" train "$@") ranks threads kernels launch=()
    expect_status 0 "${train[@]}" -o alone --set run.threads=1
    for threads in 2 7; do
        expect_status 0 "${train[@]}" -o "threads$threads" --set run.threads=$threads
        expect_same_model alone "threads$threads"
    done
    for ranks in 1 2 3 8; do
        expect_status 0 mpirun --oversubscribe -n $ranks "${train[@]}" -o "ranks$ranks"
        expect_json "ranks$ranks/status.json" "[.ranks[] | select(.items > 0)] | length == $ranks"
        expect_same_model alone "ranks$ranks"
    done

    mapfile -t kernels < <(kernels_here)
    threads=0
    for kernel in "${kernels[@]}"; do
        launch+=(: -n 1 "${train[@]}" -o mixed --set "run.kernel=$kernel" --set run.threads=$((++threads)))
    done
    expect_status 0 mpirun --oversubscribe --bind-to none "${launch[@]:1}"
    expect_json mixed/status.json "[.ranks[] | select(.items > 0) | .kernel] | join(\" \") == \"${kernels[*]}\""
    expect_json mixed/status.json '[.ranks[] | .threads == .rank + 1] | all'
    expect_same_model alone mixed
}

test_synthetic_speech_on_any_ranks_threads_and_kernels() {
    need_small_corpus
    expect_same_on_any_cluster "$small" --set model.senones=200 --set model.densities=11 --set train.frames_per_density=5
}

test_real_speech_on_any_ranks_threads_and_kernels() {
    need_real_corpus an4
    expect_same_on_any_cluster "$corpus" --set recipe=sphinxtrain --set train.max_passes=3
}

test_sums_shared_between_threads_and_a_worker_without_room_to_keep_utterances() {
    need_real_corpus an4
    local train=("$amtrain" train "$corpus" --set train.max_passes=2 --set model.densities=32)
    expect_status 0 "${train[@]}" -o alone --set run.threads=1
    expect_status 0 mpirun --oversubscribe -n 2 "${train[@]}" -o crowded --set run.threads=24 --set run.cache_mb=1
    expect_same_model alone crowded
}

test_an_old_cpu_without_fused_multiply_add() {
    [[ $(uname -m) == x86_64 ]] || skip "needs an x86-64 build"
    copy_small_corpus
    sed -i '7,$d' project/etc/demo_train.*
    local train=(train project --set train.max_passes=2 --set model.densities=2 --set frontend.remove_noise=yes)
    expect_status 0 "$amtrain" "${train[@]}" -o here
    expect_status 0 qemu-x86_64 -cpu Nehalem "$amtrain" "${train[@]}" -o there
    expect_text 'portable kernel'
    expect_same_model here there
}

test_an_arm_cpu_with_neon() {
    [[ $(uname -m) == x86_64 ]] || skip "needs an x86-64 build to compare with"
    MAKEFLAGS='' make -s -j2 -C "$root" BUILD=build/aarch64 CC=aarch64-linux-gnu-gcc \
        PKG_CONFIG=true WERROR=1 build/aarch64/bare_train_on_noise
    "$tools/train_on_noise" >here
    qemu-aarch64 "$root/build/aarch64/bare_train_on_noise" >there 2>log
    expect_text '^neon kernel, 30 senones, 1[0-6] densities'
    cmp here there
}
