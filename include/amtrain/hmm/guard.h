/* Alignment that survives a transcript's faults, for long recordings and for finding those faults.
 * The yardstick is the background (background.h). A frame's "fit" is its state's natural
 * log-likelihood less the background's. Fillers never score much under the background, so they take
 * up speech that the transcript lacks. Where the best path falls behind the background, the search
 * goes back and tries again: with a wide beam; by waiting until the next words are heard; and with
 * a leap to every state of the next few hundred words. If only the leap fits, the words between
 * were not spoken. */
#ifndef AMTRAIN_HMM_GUARD_H
#define AMTRAIN_HMM_GUARD_H

#include "amtrain/hmm/trellis.h"

/* Frames that the background explains better than the transcript does. Plain data. */
typedef struct {
    uint32_t first, end;
    float shortfall; /* the sum of what their fits lack, each counted up to a limit */
} amt_misfit;

/* Zeroed is empty, and it can be reused. */
typedef struct {
    int n_frames;
    amt_floats levels; /* [frame]: the background's base-2 log-likelihood */
    amt_floats fits;   /* [frame] */
    AMT_ARRAY(amt_misfit) misfits;
} amt_guard;

void amt_guard_free(amt_guard *guard);

/* Scores the background, for the first `n_frames` of the loaded emissions. */
void amt_guard_prepare(amt_guard *guard, amt_emissions *emissions, int n_frames);

amt_floor amt_guard_floor(const amt_guard *guard);

/* In place of amt_trellis_forward. With `may_stop_short`, the last words need not be spoken. */
amt_outcome amt_guard_forward(const amt_guard *guard, amt_trellis *trellis, const amt_graph *graph,
                              amt_emissions *emissions, double beam, bool may_stop_short);

/* After the way back: finds the fits, and the misfits of at least `least` shortfall. A leap over
 * words counts for that much. A recording that has none of those, but falls short as a whole, is
 * one misfit. */
void amt_guard_judge(amt_guard *guard, const amt_trellis *trellis, const amt_graph *graph,
                     amt_emissions *emissions, float least);

#endif
