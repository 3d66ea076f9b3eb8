/* Feature transforms. Each moves a continuous model to a new space, where the mean variance within
 * senones is one in every dimension, and leaves it a single Gaussian for each senone. Fillers have
 * no say in the transform. */
#ifndef AMTRAIN_ESTIMATE_TRANSFORM_H
#define AMTRAIN_ESTIMATE_TRANSFORM_H

#include "amtrain/estimate/scatter.h"

/* Linear discriminant analysis: keeps the `n_dims` directions of `raw` that best tell the senones
 * apart. The scatter is pooled, and of `raw`. */
void amt_lda(amt_model *model, amt_scatter *scatter, amt_space raw, int n_dims);

/* The maximum-likelihood linear transform: turns the space to suit diagonal Gaussians. The scatter
 * is each senone's, in the model's space. */
void amt_mllt(amt_model *model, amt_scatter *scatter, const amt_train_settings *settings,
              int n_threads);

#endif
