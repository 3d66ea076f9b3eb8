/* Mixtures packed for the kernels. */
#ifndef AMTRAIN_MODEL_SCORER_H
#define AMTRAIN_MODEL_SCORER_H

#include "amtrain/kernel/kernel.h"
#include "amtrain/model/model.h"

/* A view into the packed bytes. */
typedef struct {
    int n_senones, n_dims;
    const uint32_t *starts; /* as in amt_mixtures */
    const float *packed;
} amt_scorer;

static inline const float *amt_scorer_mixture(const amt_scorer *scorer, uint32_t senone) {
    return scorer->packed + amt_packed_size((int)scorer->starts[senone], scorer->n_dims);
}

static inline int amt_scorer_size(const amt_scorer *scorer, uint32_t senone) {
    return (int)(scorer->starts[senone + 1] - scorer->starts[senone]);
}

/* All of a model's senones: a view of each stream's mixtures or codebooks, and of amt_tied. */
typedef struct {
    int n_senones, n_streams, width; /* `width` is 0 unless the model is tied */
    const uint8_t *is_filler;        /* [CI senone] */
    int n_ci_senones;
    int first_dims[AMT_MAX_STREAMS];
    amt_scorer streams[AMT_MAX_STREAMS];
    amt_scorer sketches; /* each CI senone as one Gaussian over all streams, in codebooks */
    const uint32_t *codebook_of;
    const float *weights;
} amt_senones;

void amt_senones_put(const amt_model *model, int n_threads, amt_buffer *buffer);
amt_senones amt_senones_get(amt_reader *reader);

#endif
