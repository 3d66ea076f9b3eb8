#include "amtrain/frontend/features.h"

#include <string.h>

#include "amtrain/kernel/kernel.h"

enum { REACH = 3 }; /* the frames on either side that a vector depends on */

void amt_features_free(amt_features *features) {
    free(features->columns.at);
    free(features->padded.at);
}

int amt_features_dims(const amt_frontend_settings *settings) {
    return 3 * settings->ncep;
}

static void differentiate(const float *restrict c, size_t n, float *restrict statics,
                          float *restrict deltas, float *restrict accelerations) {
    for (ptrdiff_t t = 0; t < (ptrdiff_t)n; t++) {
        statics[t] = c[t];
        deltas[t] = c[t + 2] - c[t - 2];
        accelerations[t] = (c[t + 3] - c[t - 1]) - (c[t + 1] - c[t - 3]);
    }
}

void amt_features_compute(amt_features *features, const amt_frontend_settings *settings,
                          const float *cepstra, int n_frames) {
    /* An odd number of cache lines per column spreads the columns over the cache's sets. */
    const size_t n = (size_t)n_frames,
                 stride = (amt_round_up(n, AMT_LANES) + AMT_LANES) | AMT_LANES;
    const size_t third = (size_t)settings->ncep * stride;
    features->n_frames = n_frames;
    features->n_dims = amt_features_dims(settings);
    features->stride = stride;
    AMT_RESIZE(features->columns, 3 * third);
    AMT_RESIZE(features->padded, stride + REACH + REACH);

    float *padded = features->padded.at + REACH;
    for (size_t c = 0; c < (size_t)settings->ncep; c++) {
        memcpy(padded, cepstra + c * n, n * sizeof(float));
        for (int t = -REACH; t < 0; t++)
            padded[t] = padded[0];
        for (size_t t = n; t < stride + REACH; t++)
            padded[t] = padded[n - 1];
        float *column = features->columns.at + c * stride;
        differentiate(padded, stride, column, column + third, column + 2 * third);
    }
}

void amt_features_bound(const amt_frontend_settings *settings, const float *largest_cepstra,
                        float *bounds) {
    for (int d = 0; d < amt_features_dims(settings); d++)
        bounds[d] = largest_cepstra[d % settings->ncep] * (float)(1 << d / settings->ncep);
}
