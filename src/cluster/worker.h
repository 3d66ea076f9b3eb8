/* What every rank, rank 0 too, does with the master's messages. It only ever posts to `outbox`. */
#ifndef AMTRAIN_CLUSTER_WORKER_H
#define AMTRAIN_CLUSTER_WORKER_H

#include "broadcast.h"
#include "pool.h"
#include "reduction.h"

typedef struct {
    const amt_program *program;
    int rank;
    amt_mailbox *outbox;
    amt_engine engine;
    amt_pool *pool; /* NULL until welcomed */
    uint64_t memory;
    double timeout;
    bool dismissed;

    uint32_t job; /* the one that the pool has; 0 for none */
    size_t n_sums;
    const int64_t *sums; /* the pool's, while they are being reduced */
    amt_broadcast broadcast;
    amt_reduction reduction;
} amt_worker;

/* Also says hello to the master. */
void amt_worker_init(amt_worker *worker, const amt_program *program, int rank,
                     const amt_machine *machine, amt_mailbox *outbox);
void amt_worker_free(amt_worker *worker);

void amt_worker_handle(amt_worker *worker, amt_letter letter);

/* Starts a job whose shared bytes are here, and reports that to the master. */
void amt_worker_begin(amt_worker *worker, uint32_t number, const amt_pool_job *job);
void amt_worker_end(amt_worker *worker);

/* The next chunk of sums for rank `reduction.order.parent`, or NULL. */
amt_message *amt_worker_next_sums(amt_worker *worker);

#endif
