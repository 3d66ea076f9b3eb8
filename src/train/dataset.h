/* From the corpus's files to utterances that passes can be run on. */
#ifndef AMTRAIN_TRAIN_DATASET_H
#define AMTRAIN_TRAIN_DATASET_H

#include "jobs.h"
#include "session.h"

/* The one reader of every command: reads the run's model into `given` if it has one, and the corpus
 * to suit it; settles the front end, makes the cepstra, rejects what is unusable and reports it
 * all. `given` starts zeroed, and is to be freed either way. */
amt_status amt_dataset_load(amt_session *session, amt_model *given, amt_cepstra_use use,
                            amt_error *error);

/* A digest of all that a pass sees of the corpus. The cepstra must be AMT_CEPSTRA_KEPT. */
uint64_t amt_dataset_digest(const amt_session *session);

/* Appends an utterance as an item of a pass. Thread-safe. */
amt_status amt_dataset_put(const amt_session *session, size_t utterance, amt_buffer *item,
                           amt_error *error);

#endif
