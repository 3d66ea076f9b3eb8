/* Senone likelihoods of one utterance, scored on demand in windows of 16 frames. */
#ifndef AMTRAIN_HMM_EMISSIONS_H
#define AMTRAIN_HMM_EMISSIONS_H

#include "amtrain/frontend/features.h"
#include "amtrain/kernel/kernel.h"
#include "amtrain/model/scorer.h"

typedef struct {
    uint32_t senone;
    int32_t start;   /* its first frame */
    int32_t earlier; /* the same senone's window before it, or -1 */
    size_t shares;   /* where its densities' lane blocks start in `shares` */
} amt_window;

/* A senone's current window. */
typedef struct {
    int32_t window; /* or -1 */
    int32_t end;    /* the frame after its last; 0 for none */
} amt_cursor;

typedef struct {
    amt_scorer scorer;
    const amt_kernel *kernel;
    const amt_features *features;
    amt_cursor *cursors; /* [senone] */
    AMT_ARRAY(amt_window) windows;
    AMT_ARRAY(amt_lane_scores) scores; /* [window] */
    amt_floats shares;
} amt_emissions;

void amt_emissions_init(amt_emissions *emissions, amt_scorer scorer, const amt_kernel *kernel);
void amt_emissions_free(amt_emissions *emissions);

/* Forgets all windows. `features` must outlive their use. */
void amt_emissions_start(amt_emissions *emissions, const amt_features *features);

/* Scores a window and makes it the senone's current one. */
void amt_emissions_score(amt_emissions *emissions, uint32_t senone, int start);

/* For a walk forward in time: the senone's likelihood of a frame, as *sum * 2^*exponent. */
static inline void amt_emissions_forward(amt_emissions *emissions, uint32_t senone, int frame,
                                         float *sum, float *exponent) {
    const amt_cursor *cursor = &emissions->cursors[senone];
    if (frame >= cursor->end)
        amt_emissions_score(emissions, senone, frame);
    const amt_lane_scores *scores = &emissions->scores.at[cursor->window];
    *sum = scores->sum[frame - cursor->end + AMT_LANES];
    *exponent = scores->exponent[frame - cursor->end + AMT_LANES];
}

/* For the walk back after it: the number of a window of the senone that holds the frame. */
int amt_emissions_backward(amt_emissions *emissions, uint32_t senone, int frame);

#endif
