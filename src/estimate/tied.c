#include "amtrain/estimate/tied.h"

#include "amtrain/base/matrix.h"
#include "amtrain/estimate/update.h"

void amt_tied_split(amt_model *model, int width, const amt_train_settings *settings) {
    amt_tied *tied = &model->tied;
    const size_t n_streams = (size_t)model->space.n_streams,
                 n = tied->codebook_of.n * n_streams * (size_t)width;
    const amt_floats wider = {amt_alloc(n, sizeof(float)), n, n};

    for (size_t s = 0; s < n_streams; s++) {
        amt_indexes parents = {0};
        amt_split(&tied->codebooks[s], AMT_TOP_N, width, settings, &parents);
        for (size_t senone = 0; senone < tied->codebook_of.n; senone++) {
            const uint32_t *range = tied->codebooks[s].starts.at + tied->codebook_of.at[senone];
            float *weights = wider.at + (senone * n_streams + s) * (size_t)width;
            for (uint32_t k = 0; k < range[1] - range[0]; k++) {
                const uint32_t parent = parents.at[range[0] + k];
                weights[k] = parent == k ? amt_tied_weights(model, senone, (int)s)[k]
                                         : (weights[parent] /= 2);
            }
        }
        free(parents.at);
    }
    free(tied->weights.at);
    tied->weights = wider;
    tied->width = width;
}

double *amt_tied_counts(const amt_model *model, const amt_sums *sums) {
    const amt_tied *tied = &model->tied;
    const size_t per_senone = (size_t)model->space.n_streams * (size_t)tied->width;
    uint32_t *roots = amt_model_roots(model);
    double *counts = amt_alloc(tied->weights.n, sizeof *counts);
    for (size_t i = 0; i < tied->weights.n; i++)
        counts[i] = amt_sums_transition(sums, model->transitions.n + i);
    for (size_t senone = 0; senone < tied->codebook_of.n; senone++)
        if (roots[senone] != senone)
            amt_vector_add(counts + roots[senone] * per_senone, counts + senone * per_senone, 1,
                           per_senone);
    free(roots);
    return counts;
}

void amt_tied_update_weights(amt_model *model, const amt_sums *sums,
                             const amt_train_settings *settings) {
    const amt_tied *tied = &model->tied;
    const size_t width = (size_t)tied->width, per_senone = (size_t)model->space.n_streams * width;
    uint32_t *roots = amt_model_roots(model);
    double *counts = amt_tied_counts(model, sums);
    for (size_t senone = 0; senone < tied->codebook_of.n; senone++) {
        for (int s = 0; s < model->space.n_streams; s++) {
            const amt_mixtures *stream = &tied->codebooks[s];
            const size_t n = (size_t)amt_mixture_size(stream, tied->codebook_of.at[senone]);
            const float *prior =
                roots[senone] != senone
                    ? amt_tied_weights(model, roots[senone], s)
                    : stream->weights.at + stream->starts.at[tied->codebook_of.at[senone]];
            float *weights = amt_tied_weights(model, senone, s);
            for (size_t k = 0; k < n; k++)
                weights[k] = (float)(counts[senone * per_senone + s * width + k] +
                                     (settings->weight_smoothing + 1e-6) * prior[k]);
            amt_floor_probabilities(weights, n,
                                    AMT_MAX(settings->weight_floor, AMT_LEAST_TIED_WEIGHT), false);
        }
    }
    free(counts);
    free(roots);
}
