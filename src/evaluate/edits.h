/* The edits that turn what was said into what was heard, chosen as NIST's sclite chooses them. */
#ifndef AMTRAIN_EVALUATE_EDITS_H
#define AMTRAIN_EVALUATE_EDITS_H

#include "amtrain/base/buffer.h"

typedef enum { AMT_CORRECT, AMT_SUBSTITUTED, AMT_DELETED, AMT_INSERTED, AMT_N_EDITS } amt_edit;

/* The side that a deletion or an insertion lacks. */
#define AMT_NOTHING UINT32_MAX

typedef struct {
    uint32_t said, heard;
} amt_pair;

typedef AMT_ARRAY(amt_pair) amt_pairs;

amt_edit amt_pair_edit(amt_pair pair);

/* Replaces `pairs`. It takes 8 * heard->n * sqrt(said->n) bytes. */
void amt_find_edits(const amt_indexes *said, const amt_indexes *heard, amt_pairs *pairs);

#endif
