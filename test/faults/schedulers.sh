# shellcheck shell=bash disable=SC2154,SC2016 # variables come from support/; deeds expand later
# scripts/amtrain-job under a real Slurm and a real Grid Engine, each with one node.
# One at a time, as they have short timeouts.
. "$root/test/support/cluster.sh"
. "$root/test/support/hosts.sh"

# The worker holds the run up, some passes in, until it has been stopped.
held='SABOTAGE=item 200 [ $OMPI_COMM_WORLD_RANK = 0 ] || until grep -q stopped out/status.json; do sleep 0.1; done'

# The daemons stay until the namespaces go, so they do not carry the test's mark.
start_daemon() {
    env -u TEST_MARK "$@" >>daemons.log 2>&1 &
}

# A node named "node", with amtrain installed in ./bin where any user can reach it.
make_node() {
    make_hosts 1
    unset AMTRAIN AMTRAIN_AGENT AMTRAIN_HOSTFILE
    hostname node
    printf '127.0.0.1 localhost\n%s node\n' $subnet.1 >etc-hosts
    mount --bind etc-hosts /etc/hosts
    need_small_corpus
    cp -r "$small" project
    project=project prepare_training
    mkdir bin
    cp "$job" bin/
    cp "$saboteur" bin/amtrain
    chmod -R a+rwX .
    export AMTRAIN_RANKS_PER_NODE=2
}

expect_stopped() {
    expect_json out/status.json '.state == "stopped" and .passes > 0'
}

expect_resumed() {
    expect_text 'resuming after pass' out/events.jsonl
    expect_json out/status.json '.ranks | length == 2 and all(.items > 0)'
    expect_lost '[]'
}

start_slurm() {
    mkdir -p /run/munge /run/slurm
    export SLURM_CONF=$PWD/slurm.conf
    cat >slurm.conf <<END
ClusterName=test
SlurmctldHost=node
SlurmUser=root
StateSaveLocation=/run/slurm
SlurmdSpoolDir=/run/slurm
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SchedulerParameters=batch_sched_delay=0
SlurmdParameters=config_overrides
NodeName=node CPUs=2
PartitionName=all Nodes=node Default=YES
END
    mungekey -c -k /run/munge/key
    start_daemon munged -F -f --key-file=/run/munge/key --seed-file=/run/munge/seed
    await munge -n
    start_daemon slurmctld -D
    start_daemon slurmd -D
    await sh -c 'sinfo -h -o %t | grep -x idle'
}

test_slurm() {
    isolate
    make_node
    start_slurm
    start env "$held" sbatch --wait --exclusive -o job.log bin/amtrain-job "${train[@]}"
    await_passes 1
    scancel --batch --signal=USR1 1
    expect_end 75
    expect_stopped
    start sbatch --wait --exclusive -o job.log bin/amtrain-job "${train[@]}"
    expect_end 0
    expect_resumed
}

# configure QCONF_ARGUMENT...: with a sed script from standard input as qconf's editor.
configure() {
    cat >edits
    # shellcheck disable=SC2016 # for the editor
    printf '#!/bin/sh\nsed -i -f %s "$1" && touch -d "1 minute" "$1"\n' "$PWD/edits" >editor
    chmod +x editor
    EDITOR=$PWD/editor qconf "$@"
}

start_grid_engine() {
    export SGE_ROOT=/var/lib/gridengine SGE_CELL=default SGE_ND=1
    mount -t tmpfs cell $SGE_ROOT/default
    mount -t tmpfs spool /var/spool/gridengine
    mkdir -p $SGE_ROOT/default/common /var/spool/gridengine/{spooldb,qmaster,execd} /run/gridengine
    cp /usr/share/gridengine/default-bootstrap $SGE_ROOT/default/common/bootstrap
    echo node >$SGE_ROOT/default/common/act_qmaster
    /usr/share/gridengine/scripts/init_cluster $SGE_ROOT default /var/spool/gridengine/spooldb sgeadmin
    chown -R sgeadmin: $SGE_ROOT/default /var/spool/gridengine /run/gridengine
    start_daemon sge_qmaster
    await qconf -sh
    qconf -as node
    configure -msconf <<<'s/^\(schedule_interval\) .*/\1 0:0:1/'
    configure -ap mpi <<<'s/^slots .*/slots 2/'
    configure -aq all.q <<'END'
s/^hostlist .*/hostlist node/
s/^slots .*/slots 2/
s/^pe_list .*/pe_list mpi/
s/^shell .*/shell \/bin\/tcsh/
s/^load_thresholds .*/load_thresholds NONE/
END
    start_daemon sge_execd
}

test_grid_engine() {
    isolate
    make_node
    start_grid_engine
    local submit=(setpriv --reuid=nobody --regid=nogroup --clear-groups qsub -sync y -pe mpi 2 -o job.log)
    start env "$held" "${submit[@]}" -l s_rt=6 bin/amtrain-job "${train[@]}"
    expect_end 75
    expect_stopped
    start "${submit[@]}" bin/amtrain-job "${train[@]}"
    expect_end 0
    expect_resumed
}
