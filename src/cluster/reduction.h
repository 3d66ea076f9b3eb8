/* Sums on their way up the tree, a chunk at a time. They are totalled in the messages themselves,
 * so a rank's own stay untouched and an abandoned epoch does no harm. */
#ifndef AMTRAIN_CLUSTER_REDUCTION_H
#define AMTRAIN_CLUSTER_REDUCTION_H

#include "plan.h"
#include "protocol.h"

typedef struct {
    amt_message *total; /* of the children that have sent this chunk; NULL before the first */
    uint32_t n_arrived;
} amt_partial;

/* Zeroed is empty. */
typedef struct {
    reduce_order order;
    bool ordered; /* false while only children have spoken of this epoch */
    size_t n_sums, n_passed, n_arrived;
    AMT_ARRAY(amt_partial) chunks;
} amt_reduction;

void amt_reduction_free(amt_reduction *reduction);

/* The order for the rank at this place. */
reduce_order amt_reduction_plan(amt_plan plan, size_t place, uint32_t epoch);

/* Abandons any earlier epoch. False if a later one is known. */
bool amt_reduction_enter(amt_reduction *reduction, uint32_t epoch, size_t n_sums);
void amt_reduction_order(amt_reduction *reduction, reduce_order order, size_t n_sums);
void amt_reduction_receive(amt_reduction *reduction, amt_message *chunk, size_t n_sums);

/* On a worker: the next chunk for the parent, or NULL if it is not whole yet or all have gone. */
amt_message *amt_reduction_next(amt_reduction *reduction, const int64_t *own);

/* On rank 0: whether every chunk is whole; and then, adds them to `sums`. */
bool amt_reduction_complete(const amt_reduction *reduction);
void amt_reduction_commit(amt_reduction *reduction, int64_t *sums);

#endif
