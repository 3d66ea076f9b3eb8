/* The forward-backward and Viterbi algorithms, within beams. */
#ifndef AMTRAIN_HMM_TRELLIS_H
#define AMTRAIN_HMM_TRELLIS_H

#include "amtrain/hmm/emissions.h"
#include "amtrain/hmm/graph.h"

typedef enum { AMT_ALIGNED, AMT_TOO_SHORT, AMT_NO_PATH, AMT_TOO_LARGE } amt_outcome;

/* The posterior of being in a state at a frame. */
typedef struct {
    uint32_t frame, state;
    float posterior;
} amt_visit;

/* The states that are alive at a frame, and where their forward probabilities are kept. */
typedef struct {
    uint32_t first, n;
    size_t offset;
} amt_band;

typedef AMT_ARRAY(double) amt_doubles;

/* Zeroed is empty, and it can be reused. */
typedef struct {
    bool viterbi;                /* set by the caller: follow only the best path */
    double log_likelihood;       /* natural */
    AMT_ARRAY(amt_visit) visits; /* from the last frame to the first */
    AMT_ARRAY(amt_band) bands;
    amt_doubles alphas, current, earlier;
    AMT_ARRAY(int64_t) wide;
} amt_trellis;

void amt_trellis_free(amt_trellis *trellis);

/* Walks the first `n_frames`. Sets log_likelihood, if the outcome is AMT_ALIGNED. The emissions
 * must be freshly started. */
amt_outcome amt_trellis_forward(amt_trellis *trellis, const amt_graph *graph,
                                amt_emissions *emissions, int n_frames, double beam);

/* After an alignment: lists the visits above search->min_posterior, and adds each transition's
 * expected count to `counts`, which is laid out as the model's transitions. */
void amt_trellis_backward(amt_trellis *trellis, const amt_graph *graph,
                          const amt_search_settings *search, double *counts);

#endif
