/* Counting the frames of each phone and senone, from what a pass has summed anyway. */
#ifndef AMTRAIN_TRAIN_CENSUS_H
#define AMTRAIN_TRAIN_CENSUS_H

#include "amtrain/estimate/sums.h"
#include "session.h"

/* Replaces the run's census by that of the pass just done. `sums` are the model's own. */
void amt_census_take(const amt_session *session, const amt_model *model, const amt_sums *sums);

/* Adds an utterance's frames to the phones of the run's census. */
void amt_census_add_path(const amt_session *session, const amt_alignment *path);

#endif
