/* SphinxTrain's list and transcripts, as they were read. */
#ifndef AMTRAIN_CORPUS_PAIRING_H
#define AMTRAIN_CORPUS_PAIRING_H

#include "reading.h"

typedef struct {
    size_t utterance, line;
    size_t name; /* of the recording, in `texts` */
} amt_listed;

typedef struct {
    size_t text, id; /* in `texts`; id 0 for none */
    size_t line;
} amt_transcript;

typedef struct {
    amt_corpus *corpus;
    AMT_ARRAY(amt_listed) list;
    AMT_ARRAY(amt_transcript) transcripts;
    amt_buffer texts;
    size_t n_with_id;
    amt_names tails; /* of the ids: "b" and "a/b" for "a/b" */
    AMT_ARRAY(ptrdiff_t) owners;
} amt_pairing;

/* Forward slashes, and none in front. */
char *amt_tidy_id(char *id);

/* Gives each utterance its transcript, or reports why that is in doubt. */
void amt_pair_up(amt_pairing *reader);

#endif
