# shellcheck shell=bash
# What the benchmarks share.

# timed NAME COMMAND...: runs it with its output in NAME.log, and adds its wall time to NAME.times.
timed() {
    local began=$EPOCHREALTIME
    "${@:2}" >"$1.log" 2>&1 || { tail "$1.log" >&2 && exit 1; }
    awk "BEGIN { print $EPOCHREALTIME - $began }" >>"$1.times"
}

median() {
    sort -g "$1.times" | awk '{ times[NR] = $1 } END { print times[int((NR + 1) / 2)] }'
}

# row TITLE PEER OURS
row() {
    awk -v title="$1" -v peer="$(median "$2")" -v ours="$(median "$3")" \
        'BEGIN { printf "| %s | %.1f s | %.2f s | %.1fx |\n", title, peer, ours, peer / ours }'
}

mapfile -t usable_cores < <(taskset -pc $$ | sed 's/.*: //' | tr , '\n' | awk -F- '{ for (i = $1; i <= $NF; i++) print i }')

# Runs a command, or a function, on the first $1 cores that this script may use.
on_cores() (
    taskset -pc "$(IFS=, && echo "${usable_cores[*]:0:$1}")" $BASHPID >/dev/null
    "${@:2}"
)

# enter_bench CORPUS...: builds amtrain, and moves to the folder that has those corpora unpacked.
enter_bench() {
    local name
    [[ -d ${shared:?}/corpora ]] || { echo "The benchmark needs the corpora in ../shared." >&2 && exit 1; }
    "${root:?}/scripts/install-packages" bench >&2
    make -s -C "$root" -j"$(nproc)" all build/test/tools/{kernel_peak,predict,rewrite_model}
    mkdir -p "$root/build/bench" && cd "$root/build/bench" || exit
    for name; do "$shared/tools/unpack-corpus" "$name" "$name"; done
}
