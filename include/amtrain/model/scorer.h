/* Mixtures packed for the kernels. */
#ifndef AMTRAIN_MODEL_SCORER_H
#define AMTRAIN_MODEL_SCORER_H

#include "amtrain/model/model.h"

/* A view into the packed bytes. */
typedef struct {
    int n_senones, n_dims;
    const uint32_t *starts; /* as in amt_mixtures */
    const float *packed;    /* senone s starts at amt_packed_size(starts[s], n_dims) */
} amt_scorer;

void amt_scorer_put(const amt_mixtures *mixtures, int n_threads, amt_buffer *buffer);
amt_scorer amt_scorer_get(amt_reader *reader);

#endif
