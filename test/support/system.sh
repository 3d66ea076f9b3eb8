# shellcheck shell=bash
# For tests that install.
. "${root:?}/test/support/cluster.sh"

unset MAKEFLAGS MFLAGS MAKELEVEL AMTRAIN

# After `isolate`: what is installed from here on goes with the test.
borrow_system() {
    ip link set lo up
    mkdir layers
    mount -t tmpfs layers layers
    local folder
    for folder in /usr /etc /var; do
        mkdir "layers$folder" "layers$folder.work"
        mount -t overlay overlay -o "lowerdir=$folder,upperdir=$PWD/layers$folder,workdir=$PWD/layers$folder.work" $folder
    done
    rm -f /var/lib/man-db/auto-update # or dpkg would index every man page
}

# make_here ARGUMENT...: make in the checkout, with the build that is being tested.
make_here() {
    make -s -C "$root" BUILD="$(realpath --relative-to="$root" "${amtrain%/*}")" "$@"
}
