/* Who does what, and what to do when a rank is lost. A pure state machine: events go in, actions
 * come out of amt_scheduler_next, and time is only what amt_scheduler_tick is told.
 *
 * A rank keeps its sums untouched until the job ends. So a loss costs just the lost rank's items,
 * which are dealt again; any reduction under way is abandoned by moving to a new epoch. */
#ifndef AMTRAIN_CLUSTER_SCHEDULER_H
#define AMTRAIN_CLUSTER_SCHEDULER_H

#include <stdbool.h>

#include "deck.h"
#include "plan.h"

typedef struct amt_scheduler amt_scheduler;

/* A rank with no threads takes no part. */
amt_scheduler *amt_scheduler_new(int n_ranks, const int *threads, double timeout);
void amt_scheduler_free(amt_scheduler *scheduler);

/* As in amt_job. `costs` must last until the job ends. */
typedef struct {
    const uint32_t *costs;
    size_t n_items;
    uint64_t batch_cost;
    bool keep, has_sums;
} amt_workload;

typedef enum {
    AMT_LOSS_SILENT,
    AMT_LOSS_BROKEN,
    AMT_LOSS_CRASHED,
    AMT_LOSS_STALLED,
    AMT_LOSS_WEDGED,
    AMT_LOSS_MEMORY
} amt_loss;

void amt_scheduler_begin(amt_scheduler *scheduler, const amt_workload *workload);

/* Ends the job with no action. No other may follow, as ranks may still hold its partitions. */
void amt_scheduler_cancel(amt_scheduler *scheduler);

/* `now` starts from 0. */
void amt_scheduler_tick(amt_scheduler *scheduler, double now);

/* Any message came from the rank; and it has received more shared bytes. */
void amt_scheduler_heard(amt_scheduler *scheduler, int rank);
void amt_scheduler_receiving(amt_scheduler *scheduler, int rank);

/* The rank has all the shared bytes of the current job. */
void amt_scheduler_ready(amt_scheduler *scheduler, int rank);

/* The rank has begun a partition that was dealt as a trial. */
void amt_scheduler_started(amt_scheduler *scheduler, int rank, uint32_t partition);

/* `busy` is the threads' total time on it. False if the results are to be ignored. */
bool amt_scheduler_done(amt_scheduler *scheduler, int rank, uint32_t partition, double busy);

/* `culprit` is the item that the rank crashed on, or AMT_NO_ITEM. Rank 0 cannot be lost. */
void amt_scheduler_lose(amt_scheduler *scheduler, int rank, amt_loss loss, uint32_t culprit);

/* More sums of this epoch have reached rank 0; and all have. */
void amt_scheduler_reducing(amt_scheduler *scheduler, uint32_t epoch);
void amt_scheduler_reduced(amt_scheduler *scheduler, uint32_t epoch);

typedef enum {
    AMT_ACTION_SHARE,   /* send the shared bytes down `plan` */
    AMT_ACTION_DEAL,    /* give `items` to `rank` as `partition` */
    AMT_ACTION_REDUCE,  /* have the sums sent up `plan`, under `epoch` */
    AMT_ACTION_DROP,    /* `rank` is out, for `loss` */
    AMT_ACTION_FLATTEN, /* the tree stalled between live ranks; from now on it has one level */
    AMT_ACTION_FINISH,
    AMT_ACTION_POISON, /* the job has failed: `item` brings down workers */
    AMT_ACTION_STUCK,  /* the job has failed: sums do not arrive from live ranks */
} amt_action_kind;

/* Its arrays last until the next call on the scheduler. */
typedef struct {
    amt_action_kind kind;
    int rank;
    amt_loss loss;
    uint32_t epoch, partition, item;
    bool trial; /* the one item may have killed a rank: report its start */
    const amt_indexes *items;
    amt_plan plan;
} amt_action;

/* False when there is nothing to do until the next event. */
bool amt_scheduler_next(amt_scheduler *scheduler, amt_action *action);

#endif
