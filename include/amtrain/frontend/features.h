/* The vectors that the model scores, made from normalised cepstra. */
#ifndef AMTRAIN_FRONTEND_FEATURES_H
#define AMTRAIN_FRONTEND_FEATURES_H

#include "amtrain/frontend/space.h"
#include "amtrain/kernel/kernel.h"

/* Dimension d of frame t is columns.at[d * stride + t]. At least 16 finite values follow each
 * column's last frame, so a kernel may start at any frame. Zeroed is empty, and it can be reused.
 */
typedef struct {
    int n_frames, n_dims;
    size_t stride;
    amt_floats columns, raw, matrix;
} amt_features;

void amt_features_free(amt_features *features);

/* `cepstra` holds `n_parts` recordings, each as [ncep][its length]. Their frames go end to end. */
void amt_features_compute(amt_features *features, const amt_space *space, const amt_kernel *kernel,
                          const float *cepstra, const uint32_t *lengths, int n_parts);

/* A view of one stream's dimensions. */
static inline amt_features amt_features_stream(const amt_features *features, int first_dim,
                                               int n_dims) {
    return (amt_features){features->n_frames, n_dims, features->stride,
                          .columns.at =
                              features->columns.at + (size_t)first_dim * features->stride};
}

#endif
