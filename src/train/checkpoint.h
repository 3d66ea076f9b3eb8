/* Checkpoints in OUT/checkpoints: `stage-N` from the end of each stage, and `latest` and `previous`
 * from within one. docs/files.md gives the format. */
#ifndef AMTRAIN_TRAIN_CHECKPOINT_H
#define AMTRAIN_TRAIN_CHECKPOINT_H

#include <stdatomic.h>

#include "state.h"

/* A fingerprint digests the corpus and the settings of a stage and all before it. */
void amt_checkpoint_put(const amt_training *training, uint64_t fingerprint, amt_buffer *bytes);

/* Appends the checksum. */
void amt_checkpoint_seal(amt_buffer *bytes);

/* `training` starts zeroed; free it either way. AMT_USAGE means a format that is not known. */
amt_status amt_checkpoint_get(amt_reader bytes, amt_training *training, uint64_t *fingerprint,
                              amt_error *error);

/* Writes in the background, so that no pass waits for the disk. */
typedef struct {
    amt_path folder;
    uint64_t fingerprints[AMT_MAX_STAGES];
    int n_stages;
    double saved_at;
    amt_position saved;

    pthread_t writer;
    bool writing;
    atomic_bool written;
    amt_buffer bytes;
    amt_status status;
    amt_error error;
} amt_checkpoints;

/* Moves `training` to the furthest sound checkpoint whose fingerprint is that of its stage. */
amt_status amt_checkpoints_resume(amt_checkpoints *checkpoints, amt_session *session,
                                  amt_training *training, amt_error *error);

/* Unless it `must`, it saves only if the last was written a moment ago or more. Fails if an
 * earlier write did. */
amt_status amt_checkpoints_save(amt_checkpoints *checkpoints, const amt_training *training,
                                bool must, amt_error *error);

/* Waits until all is on disk. */
amt_status amt_checkpoints_finish(amt_checkpoints *checkpoints, amt_error *error);

#endif
