/* Making and training PTM and semi-continuous models. */
#ifndef AMTRAIN_ESTIMATE_TIED_H
#define AMTRAIN_ESTIMATE_TIED_H

#include "amtrain/estimate/sums.h"

/* Turns a continuous model into one of settings->model.type and streams, by k-means over its
 * Gaussians. Each codebook gets up to `width` densities. Unless it succeeds, nothing changes. */
amt_status amt_tied_start(amt_model *model, int width, const amt_settings *settings, int n_threads,
                          amt_error *error);

/* As amt_split, for every codebook. */
void amt_tied_split(amt_model *model, int width, const amt_train_settings *settings);

/* The counts of the weights, for the caller to free. A CI senone has all its triphones' too. */
double *amt_tied_counts(const amt_model *model, const amt_sums *sums);

/* A senone's weights are smoothed towards its CI senone's, and those towards the codebook's. */
void amt_tied_update_weights(amt_model *model, const amt_sums *sums,
                             const amt_train_settings *settings);

#endif
