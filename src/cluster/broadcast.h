/* Shared bytes on their way down the tree. Each chunk carries the plan, and is passed on as soon
 * as it arrives. */
#ifndef AMTRAIN_CLUSTER_BROADCAST_H
#define AMTRAIN_CLUSTER_BROADCAST_H

#include "plan.h"
#include "protocol.h"

/* On rank 0. `header` needs its job, type, n_items and n_sums. */
void amt_broadcast_send(share_header header, const amt_buffer *shared, amt_plan plan,
                        amt_mailbox *outbox);

/* The newest job's bytes, as far as they have come. Zeroed is empty. */
typedef struct {
    share_header header;
    amt_buffer bytes, has_chunk;
    size_t n_missing;
    uint64_t n_received; /* over all jobs */
} amt_broadcast;

void amt_broadcast_free(amt_broadcast *broadcast);

/* A TAG_SHARE's header. A newer job's chunk replaces `bytes`. */
share_header amt_broadcast_header(const amt_message *chunk);

/* Passes a chunk on and stores it. True if it completes the bytes. */
bool amt_broadcast_receive(amt_broadcast *broadcast, amt_message *chunk, int rank,
                           amt_mailbox *outbox);

#endif
