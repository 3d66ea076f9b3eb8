/* From the corpus's files to utterances that passes can be run on. */
#ifndef AMTRAIN_TRAIN_DATASET_H
#define AMTRAIN_TRAIN_DATASET_H

#include "jobs.h"
#include "session.h"

/* The one reader of train, accumulate and check: reads the corpus, settles the front end, makes
 * the cepstra, rejects what is unusable and reports it all. `given` is the model that the corpus
 * must suit, or NULL if one is to be trained. */
amt_status amt_dataset_load(amt_session *session, const amt_model *given, amt_cepstra_use use,
                            amt_error *error);

/* A digest of all that a pass sees of the corpus. The cepstra must be AMT_CEPSTRA_KEPT. */
uint64_t amt_dataset_digest(const amt_session *session);

/* Appends an utterance as an item of a pass. Thread-safe. */
amt_status amt_dataset_put(const amt_session *session, size_t utterance, amt_buffer *item,
                           amt_error *error);

#endif
