/* The items of a job that are still to be dealt, in a pile per rank that holds them already. */
#ifndef AMTRAIN_CLUSTER_DECK_H
#define AMTRAIN_CLUSTER_DECK_H

#include "amtrain/base/memory.h"

#define AMT_NO_ITEM UINT32_MAX

typedef struct {
    uint32_t top, bottom;
    uint64_t cost;
} amt_pile;

/* Pile n_ranks has the items that no rank holds. */
typedef struct {
    int n_ranks;
    const uint32_t *costs;
    amt_pile *piles;
    amt_indexes below;
    uint64_t cost;
    size_t n;
} amt_deck;

void amt_deck_init(amt_deck *deck, int n_ranks);
void amt_deck_free(amt_deck *deck);

/* Empties the deck, for a job with these costs. */
void amt_deck_reset(amt_deck *deck, const uint32_t *costs, size_t n_items);
void amt_deck_add(amt_deck *deck, int pile, uint32_t item);

/* The pile must not be empty. */
uint32_t amt_deck_take(amt_deck *deck, int pile);

#endif
