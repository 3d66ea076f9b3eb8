/* The vectors that the model scores, made from normalised cepstra. */
#ifndef AMTRAIN_FRONTEND_FEATURES_H
#define AMTRAIN_FRONTEND_FEATURES_H

#include "amtrain/base/settings.h"

enum { AMT_MAX_DIMS = 3 * AMT_MAX_CEPSTRA };

/* Dimension d of frame t is columns.at[d * stride + t]. At least 16 finite values follow each
 * column's last frame, so a kernel may start at any frame. Zeroed is empty, and it can be reused.
 */
typedef struct {
    int n_frames, n_dims;
    size_t stride;
    amt_floats columns, padded;
} amt_features;

void amt_features_free(amt_features *features);
int amt_features_dims(const amt_frontend_settings *settings);

/* `cepstra` is [ncep][n_frames]. */
void amt_features_compute(amt_features *features, const amt_frontend_settings *settings,
                          const float *cepstra, int n_frames);

/* A bound on each dimension's magnitude, from one on each cepstrum's. */
void amt_features_bound(const amt_frontend_settings *settings, const float *largest_cepstra,
                        float *bounds);

#endif
