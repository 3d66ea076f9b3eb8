/* Rank 0's side of the protocol: it turns messages into the scheduler's events, and the
 * scheduler's actions into messages. It never touches a file, so it always answers at once. */
#ifndef AMTRAIN_CLUSTER_MASTER_H
#define AMTRAIN_CLUSTER_MASTER_H

#include "roster.h"
#include "scheduler.h"
#include "worker.h"

/* The main thread and the control thread both use it, holding `lock`. */
struct amt_cluster {
    pthread_mutex_t lock;
    amt_worker *worker;  /* rank 0's own */
    amt_mailbox *outbox; /* the main thread's */
    amt_mailbox control; /* the control thread's */
    amt_roster roster;
    amt_enlistment enlistment;
    amt_scheduler *scheduler; /* NULL until all have enlisted */
    double now, timeout, scheduler_born;
    bool finished, peers_lost;

    const amt_job *job; /* NULL between jobs */
    uint32_t job_number;
    double began_at, reduce_began_at;
    size_t n_sums_arrived;
    amt_job_result result;
};

void amt_master_init(amt_cluster *master, amt_worker *worker, int n_ranks);
void amt_master_free(amt_cluster *master);

void amt_master_handle(amt_cluster *master, amt_letter letter);

/* Looks for ranks that have been silent too long. `now` counts only time that this rank ran. */
void amt_master_tick(amt_cluster *master, double now);

/* Carries out what the scheduler wants. */
void amt_master_act(amt_cluster *master);

/* Its end comes to the control thread as TAG_OVER or TAG_FAILURE. */
void amt_master_begin(amt_cluster *master, const amt_job *job);

void amt_master_drop(amt_cluster *master, int rank, amt_loss loss, uint32_t culprit);

/* The control thread's body: runs the program's `lead`, then dismisses the workers. */
amt_status amt_control_lead(amt_cluster *master);

#endif
