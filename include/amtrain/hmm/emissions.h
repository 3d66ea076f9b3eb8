/* Senone likelihoods for a walk forward through an utterance, scored on demand 16 frames at a time.
 */
#ifndef AMTRAIN_HMM_EMISSIONS_H
#define AMTRAIN_HMM_EMISSIONS_H

#include "amtrain/frontend/features.h"
#include "amtrain/model/scorer.h"

/* Frames are numbered on from one utterance to the next, so old windows need no clearing. */
typedef struct {
    int64_t start;
    amt_lane_scores scores;
} amt_window;

typedef struct {
    amt_scorer scorer;
    const amt_kernel *kernel;
    const amt_features *features;
    int64_t origin, next_origin; /* the numbers of this utterance's first frame and the next's */
    amt_window *windows;         /* [senone]: its latest */
    float *shares;
} amt_emissions;

void amt_emissions_init(amt_emissions *emissions, amt_scorer scorer, const amt_kernel *kernel);
void amt_emissions_free(amt_emissions *emissions);

/* `features` must outlive the walk. */
void amt_emissions_start(amt_emissions *emissions, const amt_features *features);

/* Renews the senone's window, from the frame on. `next` is the senone likely to be scored next. */
void amt_emissions_score(amt_emissions *emissions, uint32_t senone, uint32_t next, int frame);

#endif
