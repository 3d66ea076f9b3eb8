/* Alignment that survives a transcript's faults, for long recordings and for finding those faults.
 *
 * The yardstick is the background: a mixture of all CI senones, each as one Gaussian, which knows
 * no transcript. A frame's "fit" is its state's natural log-likelihood less the background's.
 * Fillers never score much under the background, so they take up speech that the transcript lacks.
 * Where the best path falls behind the background, the search goes back and widens, until it is
 * ahead again. */
#ifndef AMTRAIN_HMM_GUARD_H
#define AMTRAIN_HMM_GUARD_H

#include "amtrain/hmm/trellis.h"

/* Frames that the background explains better than the transcript does. Plain data. */
typedef struct {
    uint32_t first, end;
    float shortfall; /* the sum of what their fits lack, each counted up to a limit */
} amt_misfit;

typedef struct {
    amt_scorer background;
    amt_floats levels; /* [frame]: the background's base-2 log-likelihood */
    amt_floats fits;   /* [frame] */
    AMT_ARRAY(amt_misfit) misfits;
} amt_guard;

void amt_guard_put(const amt_model *model, amt_buffer *buffer);
void amt_guard_open(amt_guard *guard, amt_reader *reader);
void amt_guard_close(amt_guard *guard);

/* In place of amt_trellis_forward, with the loaded emissions. With `is_wide`, it is wide
 * throughout. */
amt_outcome amt_guard_forward(amt_guard *guard, amt_trellis *trellis, const amt_graph *graph,
                              amt_emissions *emissions, int n_frames, double beam, bool is_wide);

/* After the way back: finds the fits, and the misfits of at least `least` shortfall. A recording
 * that has none of those, but falls short as a whole, is one misfit. */
void amt_guard_judge(amt_guard *guard, const amt_trellis *trellis, const amt_graph *graph,
                     amt_emissions *emissions, float least);

#endif
