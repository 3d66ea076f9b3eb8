/* A cluster in simulated time, around the real scheduler and plan. It stands in for the ranks'
 * threads and for the network, and checks that every item counts once. */
#ifndef AMTRAIN_TEST_SIMULATOR_H
#define AMTRAIN_TEST_SIMULATOR_H

#include "cluster/scheduler.h"

typedef struct {
    uint64_t seed;
    int n_ranks, threads;
    double speed;  /* cost per second and thread */
    double spread; /* each rank is up to this many times slower; 1 for equal ranks */
    double latency, bytes_per_second; /* of each rank's link, in each direction */
    double service_seconds;           /* rank 0's time for each message */
    double timeout;
} sim_cluster;

typedef struct {
    amt_workload work;
    double effort; /* unless 0, it divides the speeds */
    double shared_bytes, sums_bytes;
    double bytes_per_cost; /* of an item that its rank does not hold yet */

    /* Random workers are killed, frozen or cut off from the other workers: some after a random
     * deal, and some as a reduction starts. */
    int n_faults;
    const uint32_t *poison; /* an item that kills its rank, or NULL */
    bool poison_hangs;      /* it never ends instead, and its rank goes on answering */
} sim_job;

typedef struct {
    amt_action_kind end; /* FINISH, POISON or STUCK */
    uint32_t blamed;
    const char *violation; /* NULL if the scheduler kept all its promises */
    double seconds;
    int n_dropped, n_poisoned, n_reductions;
    bool flattened;
    size_t n_sent; /* items that went to a rank that did not hold them */
} sim_outcome;

typedef struct simulator simulator;

simulator *sim_new(const sim_cluster *cluster);
void sim_free(simulator *sim);

/* Jobs that keep their items must have the same ones. None may follow one that did not finish. */
sim_outcome sim_run(simulator *sim, const sim_job *job);

/* The cost per second of all ranks together. */
double sim_total_speed(const simulator *sim);

#endif
