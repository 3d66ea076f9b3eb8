/* What rank 0 knows about each rank. */
#ifndef AMTRAIN_CLUSTER_ROSTER_H
#define AMTRAIN_CLUSTER_ROSTER_H

#include "protocol.h"

/* How far a rank has come; each step is a message from it. */
typedef enum { STEP_NONE, STEP_HELLO, STEP_ENLISTED, STEP_BYE } amt_step;

typedef struct {
    amt_rank report;
    amt_step step;
    int32_t own_threads, own_kernel;
    uint64_t n_chunks;             /* of shared bytes, as it last said */
    double busy, waited_for_share; /* in this job */
    /* The control thread's alone: the items that it keeps, a bit each, and the room for more. */
    amt_buffer keeps;
    int64_t room_bytes;
} amt_recruit;

typedef struct {
    int n;
    amt_recruit *ranks;
    amt_error problem; /* the first that a rank reported; "" if none */
} amt_roster;

void amt_roster_init(amt_roster *roster, int n_ranks);
void amt_roster_free(amt_roster *roster);

void amt_roster_hello(amt_roster *roster, int rank, amt_reader body);
void amt_roster_enlisted(amt_roster *roster, int rank, amt_reader body);

/* Whether every live rank has reached the step. */
bool amt_roster_reached(const amt_roster *roster, amt_step step);

/* Divides each machine's cores and memory among its ranks, and posts notes on what is amiss. */
void amt_roster_assign(amt_roster *roster, const amt_run_settings *settings, amt_mailbox *notes);

#endif
