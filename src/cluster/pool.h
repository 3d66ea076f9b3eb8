/* A rank's compute threads. They take items one at a time from the partitions in hand, and post a
 * TAG_DONE to rank 0 for each partition. */
#ifndef AMTRAIN_CLUSTER_POOL_H
#define AMTRAIN_CLUSTER_POOL_H

#include "protocol.h"

typedef struct amt_pool amt_pool;

amt_pool *amt_pool_new(int n_threads, const void *engine, amt_mailbox *outbox);
void amt_pool_free(amt_pool *pool);

typedef struct {
    const amt_job_type *type;
    amt_reader shared;
    size_t n_items, n_sums;
    const amt_job *local; /* on rank 0, for ENTRY_LOCAL */
} amt_pool_job;

/* Drops what is queued, waits for the items under way, and forgets the job and its sums. */
void amt_pool_end(amt_pool *pool);
void amt_pool_begin(amt_pool *pool, const amt_pool_job *job);

/* Queues a TAG_DEAL. It is ignored if no job is begun, or it names an item that was never kept. */
void amt_pool_deal(amt_pool *pool, amt_message *deal);

/* The sums of all items so far, still the pool's; and the same, handed over. Only while idle. */
const int64_t *amt_pool_sums(amt_pool *pool);
int64_t *amt_pool_take_sums(amt_pool *pool);

#endif
