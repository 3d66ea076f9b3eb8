/* From the corpus's files to utterances that passes can be run on. */
#ifndef AMTRAIN_TRAIN_DATASET_H
#define AMTRAIN_TRAIN_DATASET_H

#include "session.h"

/* Makes the cepstra that are not cached, and rejects utterances whose files are unusable. Unless
 * `lasting`, no cache is read or left behind. */
amt_status amt_dataset_load(amt_session *session, bool lasting, amt_error *error);

/* A digest of all that a pass sees of the corpus. The dataset must be lasting. */
uint64_t amt_dataset_digest(const amt_session *session);

/* Appends an utterance as an item of a pass. Thread-safe. */
amt_status amt_dataset_put(const amt_session *session, size_t utterance, amt_buffer *item,
                           amt_error *error);

#endif
