/* A large message travels in pieces. Whole, it would hold up the heartbeats behind it on a slow or
 * crowded link, and its sender would be taken for dead. */
#ifndef AMTRAIN_CLUSTER_PIECES_H
#define AMTRAIN_CLUSTER_PIECES_H

#include "message.h"

typedef struct {
    amt_letter letter;
    uint64_t number, n_missing_bytes;
} amt_assembly;

/* Zeroed is empty. */
typedef struct {
    uint64_t n_cut;
    AMT_ARRAY(amt_assembly) assemblies;
} amt_pieces;

void amt_pieces_free(amt_pieces *pieces);

/* Takes the letter's reference, and queues it; or, if it is large, a TAG_PIECE for each part. */
void amt_pieces_cut(amt_pieces *pieces, amt_letter letter, amt_queue *outgoing);

/* Queues the message that this TAG_PIECE completes, if it does. */
void amt_pieces_join(amt_pieces *pieces, amt_letter piece, amt_queue *arrived);

#endif
