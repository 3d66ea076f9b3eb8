/* Non-blocking point-to-point messages over MPI, for the main thread alone. Nothing here waits:
 * collectives and blocking calls hang when a rank dies, and spin when one idles. */
#ifndef AMTRAIN_CLUSTER_LINK_H
#define AMTRAIN_CLUSTER_LINK_H

#include "message.h"

typedef struct amt_link amt_link;

/* Without a launcher this is rank 0 of 1, and MPI is never started. */
amt_link *amt_link_open(int *rank, int *n_ranks);

/* Leaves MPI; if that hangs, exits with `status`. With `peers_lost`, also takes down what is left
 * of ranks that stopped answering, for which the launcher would wait for ever. */
void amt_link_close(amt_link *link, amt_status status, bool peers_lost);

/* Takes the letter's reference. */
void amt_link_send(amt_link *link, amt_letter letter);

/* Moves transfers along and adds whole messages to `arrived`. A peer that MPI gives up on sends a
 * TAG_BROKEN. True if anything moved. Exits if MPI hangs for `timeout` seconds. */
bool amt_link_poll(amt_link *link, double timeout, amt_queue *arrived);

/* Messages to the peer that have not left yet. */
size_t amt_link_backlog(const amt_link *link, int peer);

void amt_link_put_version(amt_buffer *text);

#endif
