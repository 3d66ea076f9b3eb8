/* Adding an utterance to the sums. Floats are totalled over at most 16 frames, in an order that
 * depends on the utterance alone, and then added as integers. */
#ifndef AMTRAIN_ESTIMATE_ACCUMULATOR_H
#define AMTRAIN_ESTIMATE_ACCUMULATOR_H

#include "amtrain/base/tally.h"
#include "amtrain/estimate/sums.h"
#include "amtrain/hmm/emissions.h"

/* One target's posteriors over 16 frames. */
typedef struct {
    float weights[AMT_LANES];
    uint32_t target;
    int32_t start, window; /* the window is -1 if the target has a single row */
} amt_span;

/* Scratch space for one thread. A target is a senone, with a row per density; or, without
 * emissions, simply a row. */
typedef struct {
    amt_layout layout;
    const amt_kernel *kernel;
    amt_emissions *emissions;
    int32_t *open; /* [target]: its latest span plus one, or 0 */
    AMT_ARRAY(amt_span) spans;
    amt_floats rows;
} amt_accumulator;

/* `emissions` may be NULL. */
void amt_accumulator_init(amt_accumulator *accumulator, const amt_layout *layout, size_t n_targets,
                          const amt_kernel *kernel, amt_emissions *emissions);
void amt_accumulator_free(amt_accumulator *accumulator);

amt_span *amt_accumulator_open(amt_accumulator *accumulator, uint32_t target, int frame);

/* Notes a posterior. Frames come from last to first. */
static inline void amt_accumulator_note(amt_accumulator *accumulator, uint32_t target, int frame,
                                        float posterior) {
    const int32_t open = accumulator->open[target];
    amt_span *span = open && accumulator->spans.at[open - 1].start <= frame
                         ? &accumulator->spans.at[open - 1]
                         : amt_accumulator_open(accumulator, target, frame);
    span->weights[frame - span->start] += posterior;
}

/* Adds all that was noted, leaving out densities' posteriors up to `least`. */
void amt_accumulator_flush(amt_accumulator *accumulator, const amt_features *features, float least,
                           const amt_tally *tally);

/* Adds transition counts, and zeroes them. */
void amt_accumulator_flush_counts(const amt_layout *layout, double *counts, size_t n,
                                  const amt_tally *tally);

#endif
