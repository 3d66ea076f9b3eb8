/* Sums of outer products, for the feature transforms.
 *
 * With y a frame's features and then a one, each senone has the sum of y, and either each senone or
 * all together have the sum of y y'. Both are rows of fixed-point integers, padded to whole
 * vectors. */
#ifndef AMTRAIN_ESTIMATE_SCATTER_H
#define AMTRAIN_ESTIMATE_SCATTER_H

#include "amtrain/estimate/accumulator.h"

/* Plain data. */
typedef struct {
    uint32_t n_dims, row_size, n_senones, is_pooled;
    float scale;
} amt_scatter_layout;

amt_scatter_layout amt_scatter_layout_of(const amt_space *space, const float *largest_cepstra,
                                         uint64_t n_frames, int n_senones, bool is_pooled);
size_t amt_scatter_size(const amt_scatter_layout *layout);

/* Scratch space for one thread. */
typedef struct {
    amt_scatter_layout layout;
    const amt_kernel *kernel;
    amt_batcher batcher;
    amt_floats rows;
} amt_scatterer;

amt_scatterer amt_scatterer_new(const amt_scatter_layout *layout, const amt_kernel *kernel);
void amt_scatterer_free(amt_scatterer *scatterer);

/* Frames that are not `in_pool` count only for their senone. */
void amt_scatterer_note(amt_scatterer *scatterer, uint32_t senone, bool in_pool, uint32_t frame,
                        float posterior);
void amt_scatterer_flush(amt_scatterer *scatterer, const amt_features *features,
                         const amt_tally *tally);

typedef struct {
    amt_scatter_layout layout;
    int64_t *values;
} amt_scatter;

/* Adds each senone's sums to its CI senone's too. */
void amt_scatter_add_to_roots(amt_scatter *scatter, const uint32_t *roots);

/* Returns a senone's frames, and fills its mean, or zeros if it has none. */
double amt_scatter_mean(const amt_scatter *scatter, size_t senone, double *mean);

/* Fills [n_dims][n_dims] with a senone's sum of x x', or with the pool's. */
void amt_scatter_products(const amt_scatter *scatter, size_t senone, double *products);

#endif
