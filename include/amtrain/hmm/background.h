/* The background: an even mixture of all CI senones, which knows no transcript. Few of them matter
 * in any one frame, so one Gaussian of each picks those, and only they are scored in full. */
#ifndef AMTRAIN_HMM_BACKGROUND_H
#define AMTRAIN_HMM_BACKGROUND_H

#include "amtrain/hmm/emissions.h"

/* Fills `levels` with its base-2 log-likelihood in each of the first `n_frames` of the loaded
 * emissions. At least 16 finite values follow. */
void amt_background_score(amt_emissions *emissions, int n_frames, amt_floats *levels);

#endif
