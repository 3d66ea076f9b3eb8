/* The scheduler's insides, shared by scheduler.c (phases and faults) and dealer.c (partitions). */
#ifndef AMTRAIN_CLUSTER_SCHEDULER_STATE_H
#define AMTRAIN_CLUSTER_SCHEDULER_STATE_H

#include "scheduler.h"

/* A rank holds the next partition while it computes one. */
enum { HANDS = 2, NOBODY = -1 };

typedef struct {
    uint32_t partition; /* 0 while the hand is empty */
    amt_indexes items;
    uint64_t cost;
    bool trial, started, crashed; /* the last as in `suspect` */
} hand;

typedef struct {
    bool alive, ready, hungry, has_sums;
    int threads;
    double heard_at, received_at;
    double worked_at; /* when it last finished a partition, or had none */
    hand hands[HANDS];
    double weight;          /* its speed relative to the others', from earlier jobs */
    bool weighed;           /* false while `weight` is just its threads */
    double done_cost, busy; /* in this job */
} member;

typedef enum { PHASE_IDLE, PHASE_DEALING, PHASE_REDUCING } phase;

typedef struct {
    uint32_t item;
    bool crashed; /* a rank named it as it died */
} suspect;

struct amt_scheduler {
    int n_ranks, n_alive;
    member *members;
    double timeout, now, reducing_at;
    double trials_at; /* when suspects may be tried; 0 once they may */
    bool flat, must_share;
    uint32_t epoch, n_partitions;
    phase phase;

    amt_workload work;
    amt_deck deck;
    AMT_ARRAY(int32_t) doers; /* [item]: whose sums hold it in this job */
    AMT_ARRAY(int32_t) homes; /* [item]: who had it last, in jobs that keep their items */
    AMT_ARRAY(suspect) suspects;
    size_t n_held; /* partitions dealt and not done */
    uint64_t held_cost;
    amt_indexes hungry, planned;
    size_t n_served; /* of `hungry` */
    AMT_ARRAY(amt_action) notices;
    size_t n_noticed;

    /* Over the live ranks: all weights; and the weights and rates of those timed in this job. */
    double total_weight, timed_weight, timed_rate;
};

/* Totals the weights afresh. With `learn`, first moves each toward its rank's speed in this job. */
void amt_dealer_weigh(amt_scheduler *scheduler, bool learn);
void amt_dealer_time(amt_scheduler *scheduler, member *rank, uint64_t cost, double busy);

/* Queues the rank to be offered work. */
void amt_dealer_invite(amt_scheduler *scheduler, int rank);
bool amt_dealer_next(amt_scheduler *scheduler, amt_action *action);

#endif
