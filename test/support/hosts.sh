# shellcheck shell=bash disable=SC2034,SC2154 # variables are shared with cluster.sh and the tests
# Hosts in network namespaces. Call `isolate` first.

subnet=10.77.0

# make_hosts N: this is host 1, and the others hang off its bridge. All are named "localhost".
# Sets $agent to the program that reaches them, and lists their addresses in ./hosts.
make_hosts() {
    hostname localhost
    mount -t tmpfs run /run
    ip link set lo up
    # Left to itself, a bridge takes its lowest port's address. It would change when that host is
    # deleted, and the others would go on sending to the old one.
    ip link add name bridge0 address 02:00:0a:4d:00:01 type bridge
    ip address add $subnet.1/24 dev bridge0
    ip link set bridge0 up
    echo $subnet.1 >hosts
    local i
    for ((i = 2; i <= $1; i++)); do
        ip netns add $subnet.$i
        ip link add name to$i type veth peer name eth0 netns $subnet.$i
        ip link set to$i master bridge0 up
        ip -n $subnet.$i address add $subnet.$i/24 dev eth0
        ip -n $subnet.$i link set lo up
        ip -n $subnet.$i link set eth0 up
        echo $subnet.$i >>hosts
    done
    agent=$root/test/support/agent
    mkdir -m 1777 /run/private /run/hidden
    # mpirun names its session folder by host name and process id, which isolated tests have in common.
    export TMPDIR=/run/private
    export AMTRAIN=$amtrain AMTRAIN_AGENT=$agent AMTRAIN_HOSTFILE=$PWD/hosts
}

# Hides a folder from every host but the first.
hide_from_workers() {
    ln -s "$1" "$(mktemp -u /run/hidden/XXXXXX)"
}
