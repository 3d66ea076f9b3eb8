#include "deck.h"

void amt_deck_init(amt_deck *deck, int n_ranks) {
    *deck =
        (amt_deck){.n_ranks = n_ranks, .piles = amt_alloc((size_t)n_ranks + 1, sizeof(amt_pile))};
}

void amt_deck_free(amt_deck *deck) {
    free(deck->piles);
    free(deck->below.at);
}

void amt_deck_reset(amt_deck *deck, const uint32_t *costs, size_t n_items) {
    deck->costs = costs;
    deck->cost = deck->n = 0;
    AMT_RESIZE(deck->below, n_items);
    for (int pile = 0; pile <= deck->n_ranks; pile++)
        deck->piles[pile].cost = 0;
}

void amt_deck_add(amt_deck *deck, int pile, uint32_t item) {
    amt_pile *to = &deck->piles[pile];
    if (to->cost)
        deck->below.at[to->bottom] = item;
    else
        to->top = item;
    to->bottom = item;
    deck->below.at[item] = AMT_NO_ITEM;
    to->cost += deck->costs[item];
    deck->cost += deck->costs[item];
    deck->n++;
}

uint32_t amt_deck_take(amt_deck *deck, int pile) {
    amt_pile *from = &deck->piles[pile];
    const uint32_t item = from->top;
    from->top = deck->below.at[item];
    from->cost -= deck->costs[item];
    deck->cost -= deck->costs[item];
    deck->n--;
    return item;
}
