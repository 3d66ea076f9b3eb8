/* Adding an utterance to the sums. Each target's frames are collected in batches of 16, which are
 * scored again for their densities' posteriors: that is cheaper than keeping those of every state
 * in the beam. A batch is totalled in floats, in a fixed order, and then added as integers. */
#ifndef AMTRAIN_ESTIMATE_ACCUMULATOR_H
#define AMTRAIN_ESTIMATE_ACCUMULATOR_H

#include "amtrain/base/tally.h"
#include "amtrain/estimate/sums.h"
#include "amtrain/model/scorer.h"

typedef struct {
    amt_batch frames;
    uint32_t target, n_frames;
} amt_target_batch;

/* The frames noted for each target, by where their rows start. */
typedef struct {
    uint32_t row_size;
    uint32_t first, end; /* of the frames noted */
    uint32_t *open;      /* [target]: its latest batch plus one, or 0 */
    AMT_ARRAY(amt_target_batch) batches;
} amt_batcher;

amt_batcher amt_batcher_new(size_t n_targets, size_t row_size);
void amt_batcher_free(amt_batcher *batcher);

static inline void amt_batcher_note(amt_batcher *batcher, uint32_t target, uint32_t frame,
                                    float posterior) {
    const uint32_t offset = frame * batcher->row_size;
    batcher->first = AMT_MIN(batcher->first, frame);
    batcher->end = AMT_MAX(batcher->end, frame + 1);
    uint32_t *open = &batcher->open[target];
    if (!*open || batcher->batches.at[*open - 1].n_frames == AMT_LANES) {
        AMT_PUSH(batcher->batches, (amt_target_batch){.target = target});
        *open = (uint32_t)batcher->batches.n;
    }
    amt_target_batch *batch = &batcher->batches.at[*open - 1];
    batch->n_frames += !batch->n_frames || batch->frames.offsets[batch->n_frames - 1] != offset;
    batch->frames.offsets[batch->n_frames - 1] = offset;
    batch->frames.weights[batch->n_frames - 1] += posterior;
}

void amt_batcher_clear(amt_batcher *batcher);

/* Lays each frame from the first noted to the last out as a row: its features, their squares if
 * wanted, and then ones. The batches' offsets are then into `rows`. */
void amt_batcher_make_rows(amt_batcher *batcher, const amt_kernel *kernel,
                           const amt_features *features, bool squares, amt_floats *rows);

/* A long recording is flushed whenever its frames pass into another slice, to bound those rows. */
static inline bool amt_starts_slice(uint32_t frame, uint32_t before) {
    enum { SLICE_FRAMES = 8192 };
    return frame / SLICE_FRAMES != before / SLICE_FRAMES;
}

/* Scratch space for one thread. A target is a senone, with a row of sums per density; or, without
 * a scorer, simply a row. */
typedef struct {
    amt_layout layout;
    const amt_kernel *kernel;
    const amt_scorer *scorer;
    amt_batcher batcher;
    amt_floats rows;
    float *shares;
} amt_accumulator;

/* `scorer` may be NULL. */
void amt_accumulator_init(amt_accumulator *accumulator, const amt_layout *layout, size_t n_targets,
                          const amt_kernel *kernel, const amt_scorer *scorer);
void amt_accumulator_free(amt_accumulator *accumulator);

static inline void amt_accumulator_note(amt_accumulator *accumulator, uint32_t target,
                                        uint32_t frame, float posterior) {
    amt_batcher_note(&accumulator->batcher, target, frame, posterior);
}

/* Adds all that was noted, leaving out densities' posteriors up to `least`. */
void amt_accumulator_flush(amt_accumulator *accumulator, const amt_features *features, float least,
                           const amt_tally *tally);

/* Adds transition counts, and zeroes them. */
void amt_accumulator_flush_counts(const amt_layout *layout, double *counts, size_t n,
                                  const amt_tally *tally);

#endif
