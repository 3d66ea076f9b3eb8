/* The tree that shared bytes go down and sums come up. */
#ifndef AMTRAIN_CLUSTER_PLAN_H
#define AMTRAIN_CLUSTER_PLAN_H

#include "amtrain/base/memory.h"

/* The ranks in level order, rank 0 first. Chunks are pipelined, so a transfer takes about `arity`
 * times as long as over one link, however many ranks there are. */
typedef struct {
    const uint32_t *ranks;
    size_t n, arity;
} amt_plan;

enum { AMT_TREE_ARITY = 2 };

/* The place of the parent of a place other than 0. */
static inline size_t amt_plan_parent(amt_plan plan, size_t place) {
    return (place - 1) / plan.arity;
}

/* A place's children are those from its first child up to the next place's. */
static inline size_t amt_plan_first_child(amt_plan plan, size_t place) {
    return AMT_MIN(place * plan.arity + 1, plan.n);
}

#endif
