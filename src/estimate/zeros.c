#include <string.h>

#include "amtrain/estimate/update.h"

#define WEIGHT 0.1F

/* Speech of the mean cepstrum, a run of zeros, and speech again: each as long as this. */
enum { RUN = 2 * AMT_REACH + 1, N_FRAMES = 3 * RUN };

static void make_probe(amt_features *probe, const amt_space *space, const float *zeros) {
    float cepstra[AMT_MAX_CEPSTRA][N_FRAMES] = {{0}};
    for (int c = 0; c < space->n_cepstra; c++)
        for (int t = RUN; t < 2 * RUN; t++)
            cepstra[c][t] = zeros[c];
    amt_features_compute(probe, space, amt_kernel_find(AMT_KERNEL_AUTO), cepstra[0],
                         &(uint32_t){N_FRAMES}, 1);
}

/* Appends the senone, and returns the broad density's place in it. */
static size_t add_covering(amt_mixtures *to, const amt_mixtures *from, size_t senone, int width,
                           const amt_features *probe) {
    const size_t n_dims = (size_t)from->n_dims, n = (size_t)amt_mixture_size(from, senone),
                 size = AMT_MIN(n + 1, (size_t)width);
    const size_t first = amt_mixtures_add_copy(to, from, senone, (int)size);
    size_t broad = first + size - 1;
    for (size_t k = first; k < first + n && size == n; k++)
        broad = to->weights.at[k] < to->weights.at[broad] ? k : broad;
    for (size_t d = 0; d < n_dims; d++) {
        const float *x = probe->columns.at + d * probe->stride;
        double mean = 0, variance = 0, reach = 0;
        amt_mixture_moments(from, senone, NULL, d, &mean, &variance);
        mean = (mean + x[N_FRAMES / 2]) / 2;
        for (int t = RUN - AMT_REACH; t < 2 * RUN + AMT_REACH; t++)
            reach += (x[t] - mean) * (x[t] - mean) / (RUN + 2 * AMT_REACH);
        to->means.at[broad * n_dims + d] = (float)mean;
        to->variances.at[broad * n_dims + d] = (float)(variance + reach);
    }
    to->weights.at[broad] = WEIGHT;
    amt_floor_probabilities(to->weights.at + first, size, 0, false);
    return broad - first;
}

static void cover_stream(amt_model *model, int stream, const amt_features *probe) {
    const size_t n_states = (size_t)model->tying.n_states,
                 first = (size_t)model->phones.silence * n_states;
    const int width = amt_model_width(model);
    amt_mixtures *old = amt_model_stream(model, stream), fresh;
    amt_mixtures_init(&fresh, old->n_dims);
    for (size_t mixture = 0; mixture < old->occupancies.n; mixture++) {
        if (model->tied.width ? mixture != model->tied.codebook_of.at[first]
                              : mixture - first >= n_states) {
            amt_mixtures_add_copy(&fresh, old, mixture, amt_mixture_size(old, mixture));
            continue;
        }
        const size_t broad = add_covering(&fresh, old, mixture, width, probe);
        for (size_t senone = 0; senone < model->tied.codebook_of.n; senone++) {
            if (model->tied.codebook_of.at[senone] != mixture)
                continue;
            float *weights = amt_tied_weights(model, senone, stream);
            weights[broad] = senone - first < n_states ? WEIGHT : (float)AMT_LEAST_TIED_WEIGHT;
            amt_floor_probabilities(weights, (size_t)width, 0, true);
        }
    }
    amt_mixtures_free(old);
    *old = fresh;
}

void amt_cover_zeros(amt_model *model, const float *zeros) {
    amt_features probe = {0};
    make_probe(&probe, &model->space, zeros);
    for (int s = 0; s < model->space.n_streams && amt_model_width(model) > 1; s++) {
        const amt_features own =
            amt_features_stream(&probe, model->space.starts[s], amt_model_stream(model, s)->n_dims);
        cover_stream(model, s, &own);
    }
    amt_features_free(&probe);
}
