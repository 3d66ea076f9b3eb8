/* Cutting partitions: in proportion to each rank's speed, and smaller toward the end of a job. */
#include <math.h>

#include "scheduler_state.h"

/* A partition is this fraction of the rank's share of what is left; less if its speed is unknown.
 */
#define BITE 0.25
#define FIRST_BITE 0.03

/* Shorter partitions would finish before the next could be fetched. */
#define MIN_PARTITION_SECONDS 1e-3

enum { MAX_BATCHES = 64 };

static double rate_of(const member *rank) {
    return rank->busy > 0 ? rank->done_cost / rank->busy * rank->threads : 0;
}

/* Ranks that have been timed in this job divide their weight among them by their rates. */
static double weight_of(const amt_scheduler *s, const member *rank) {
    return rank->busy > 0 && s->timed_rate > 0 ? rate_of(rank) / s->timed_rate * s->timed_weight
                                               : rank->weight;
}

void amt_dealer_weigh(amt_scheduler *s, bool learn) {
    for (member *rank = s->members; learn && rank < s->members + s->n_ranks; rank++) {
        const double measured = weight_of(s, rank);
        rank->weight = rank->weighed ? (rank->weight + measured) / 2 : measured;
        rank->weighed |= rank->busy > 0;
        rank->done_cost = rank->busy = 0;
    }
    s->total_weight = s->timed_weight = s->timed_rate = 0;
    for (const member *rank = s->members; rank < s->members + s->n_ranks; rank++) {
        if (rank->alive) {
            s->total_weight += rank->weight;
            s->timed_weight += rank->busy > 0 ? rank->weight : 0;
            s->timed_rate += rate_of(rank);
        }
    }
}

void amt_dealer_time(amt_scheduler *s, member *rank, uint64_t cost, double busy) {
    s->timed_weight += rank->busy > 0 ? 0 : rank->weight;
    s->timed_rate -= rate_of(rank);
    rank->done_cost += (double)cost;
    rank->busy += fmax(busy, 1e-9);
    s->timed_rate += rate_of(rank);
}

void amt_dealer_invite(amt_scheduler *s, int rank) {
    member *invited = &s->members[rank];
    if (invited->alive && invited->ready && !invited->hungry) {
        invited->hungry = true;
        AMT_PUSH(s->hungry, (uint32_t)rank);
    }
}

/* Its own pile, then the common one, then that of the rank that would take longest over its own. */
static int choose_pile(const amt_scheduler *s, int rank) {
    const amt_pile *piles = s->deck.piles;
    if (piles[rank].cost || piles[s->n_ranks].cost)
        return piles[rank].cost ? rank : s->n_ranks;
    int slowest = 0;
    double longest = -1;
    for (int other = 0; other < s->n_ranks; other++) {
        const double time =
            piles[other].cost ? (double)piles[other].cost / s->members[other].weight : -1;
        if (time > longest) {
            longest = time;
            slowest = other;
        }
    }
    return slowest;
}

static void fill(amt_scheduler *s, int rank, hand *empty, double share) {
    const member *taker = &s->members[rank];
    const double bite = taker->weighed || taker->busy > 0 ? BITE : FIRST_BITE;
    const double wanted =
        fmin(fmax((double)s->deck.cost * share * bite, rate_of(taker) * MIN_PARTITION_SECONDS),
             (double)s->work.batch_cost * AMT_MIN(taker->threads, MAX_BATCHES));
    const double min_items = fmax(fmin(taker->threads, (double)s->deck.n * share), 1);
    for (int pile = choose_pile(s, rank); s->deck.n;) {
        if (!s->deck.piles[pile].cost)
            pile = choose_pile(s, rank);
        const double next = s->work.costs[s->deck.piles[pile].top];
        const bool has_enough =
            (double)empty->items.n >= min_items || empty->cost > s->work.batch_cost * MAX_BATCHES;
        if (has_enough && (double)empty->cost + next / 2 > wanted)
            break;
        AMT_PUSH(empty->items, amt_deck_take(&s->deck, pile));
        empty->cost += (uint64_t)next;
    }
}

/* A suspect is tried alone, on a worker with nothing else in hand, so that a second death
 * convicts it. Rank 0 is never risked while there is a worker to try it on. */
static bool choose_items(amt_scheduler *s, int rank, hand *empty, const hand *other) {
    *empty = (hand){.items = {empty->items.at, 0, empty->items.capacity}};
    if (other->partition && other->trial)
        return false;
    if (s->suspects.n && rank != 0 && s->trials_at == 0) {
        if (other->partition)
            return false;
        const suspect tried = s->suspects.at[--s->suspects.n];
        AMT_PUSH(empty->items, tried.item);
        empty->cost = s->work.costs[tried.item];
        empty->trial = true;
        empty->crashed = tried.crashed;
        return true;
    }
    const double share = weight_of(s, &s->members[rank]) / s->total_weight;
    if (!s->deck.n ||
        (other->partition && (double)other->cost > share * (double)(s->deck.cost + s->held_cost)))
        return false;
    fill(s, rank, empty, share);
    return true;
}

bool amt_dealer_next(amt_scheduler *s, amt_action *action) {
    while (s->n_served < s->hungry.n) {
        const int rank = (int)s->hungry.at[s->n_served++];
        member *taker = &s->members[rank];
        const int free_hand = taker->hands[0].partition != 0;
        hand *empty = &taker->hands[free_hand];
        taker->hungry = false;
        if (!taker->alive || !taker->ready || empty->partition ||
            !choose_items(s, rank, empty, &taker->hands[!free_hand]))
            continue;
        empty->partition = ++s->n_partitions;
        s->n_held++;
        s->held_cost += empty->cost;
        amt_dealer_invite(s, rank);
        *action = (amt_action){.kind = AMT_ACTION_DEAL,
                               .rank = rank,
                               .epoch = s->epoch,
                               .partition = empty->partition,
                               .trial = empty->trial,
                               .items = &empty->items};
        return true;
    }
    s->hungry.n = s->n_served = 0;
    return false;
}
