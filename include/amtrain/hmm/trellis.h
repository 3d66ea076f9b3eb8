/* The forward-backward and Viterbi algorithms, within beams. */
#ifndef AMTRAIN_HMM_TRELLIS_H
#define AMTRAIN_HMM_TRELLIS_H

#include "amtrain/hmm/emissions.h"
#include "amtrain/hmm/graph.h"

typedef enum {
    AMT_ALIGNED,
    AMT_TOO_SHORT,
    AMT_NO_PATH,
    AMT_TOO_LARGE,
    AMT_MISFIT /* see guard.h */
} amt_outcome;

/* The posterior of being in a state at a frame. */
typedef struct {
    uint32_t frame, state;
    float posterior;
} amt_visit;

/* The states that are alive at a frame, and where their forward probabilities are kept. */
typedef struct {
    uint32_t first, n;
    size_t offset;
    int64_t power; /* of two, that they have been divided by */
} amt_band;

/* At this frame, the states from `first` on stand for `source`. */
typedef struct {
    uint32_t frame, source, first;
    bool is_taken; /* as the way back found */
} amt_leap;

typedef AMT_ARRAY(double) amt_doubles;

/* Zeroed is empty, and it can be reused. */
typedef struct {
    bool viterbi;          /* set by the caller: follow only the best path */
    uint32_t barrier;      /* set by the caller: unless 0, go no further than this state's group */
    double log_likelihood; /* natural */
    AMT_ARRAY(amt_visit) visits; /* from the last frame to the first */
    AMT_ARRAY(amt_band) bands;
    AMT_ARRAY(amt_leap) leaps;
    amt_doubles alphas, current, earlier;

    /* The graph and its likelihoods, as amt_frame_step takes them. */
    amt_doubles stays, steps;
    AMT_ARRAY(amt_jump) jumps;
    AMT_ARRAY(int64_t) expiries, cells; /* the second is [frame % 16][state] */
} amt_trellis;

void amt_trellis_free(amt_trellis *trellis);

/* Walks the first `n_frames`. Sets log_likelihood, if the outcome is AMT_ALIGNED. The emissions
 * must be freshly started. */
amt_outcome amt_trellis_forward(amt_trellis *trellis, const amt_graph *graph,
                                amt_emissions *emissions, int n_frames, double beam);

/* The same in steps. amt_trellis_advance walks up to the frame `end`, and amt_trellis_rewind
 * forgets all from `frame` on, which is not the first, and any leap just before. amt_trellis_leap
 * lets the best state of the latest frame go on as any of the `n` after its band. */
void amt_trellis_begin(amt_trellis *trellis, const amt_graph *graph);
amt_outcome amt_trellis_advance(amt_trellis *trellis, const amt_graph *graph,
                                amt_emissions *emissions, int end, double beam);
void amt_trellis_rewind(amt_trellis *trellis, int frame);
void amt_trellis_leap(amt_trellis *trellis, const amt_graph *graph, uint32_t n, double probability);
amt_outcome amt_trellis_end(amt_trellis *trellis, const amt_graph *graph);

/* After an alignment: lists the visits above search->min_posterior, and adds each transition's
 * expected count to `counts`, which is laid out as the model's transitions. */
void amt_trellis_backward(amt_trellis *trellis, const amt_graph *graph,
                          const amt_search_settings *search, double *counts);

#endif
