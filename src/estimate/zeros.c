#include "amtrain/estimate/update.h"

#define WEIGHT 0.1F

static void add_covering(amt_mixtures *to, const amt_mixtures *from, size_t senone, int width,
                         const float *zeros, size_t n_cepstra) {
    const size_t n_dims = (size_t)from->n_dims, n = (size_t)amt_mixture_size(from, senone),
                 size = AMT_MIN(n + 1, (size_t)width);
    const size_t first = amt_mixtures_add_copy(to, from, senone, (int)size);
    size_t broad = first + size - 1;
    for (size_t k = first; k < first + n && size == n; k++)
        broad = to->weights.at[k] < to->weights.at[broad] ? k : broad;
    for (size_t d = 0; d < n_dims; d++) {
        double mean = 0, variance = 0;
        amt_mixture_moments(from, senone, d % n_cepstra, &mean, &variance);
        const double half_jump = (zeros[d % n_cepstra] - mean) / 2;
        amt_mixture_moments(from, senone, d, &mean, &variance);
        to->means.at[broad * n_dims + d] = (float)(d < n_cepstra ? mean + half_jump : 0);
        to->variances.at[broad * n_dims + d] = (float)(variance + half_jump * half_jump);
    }
    to->weights.at[broad] = WEIGHT;
    amt_floor_probabilities(to->weights.at + first, size, 0, false);
}

void amt_cover_zeros(amt_model *model, const float *zeros, int n_cepstra) {
    amt_mixtures *old = &model->mixtures, fresh;
    const int width = amt_mixtures_width(old);
    amt_mixtures_init(&fresh, old->n_dims);
    for (size_t senone = 0; senone < old->occupancies.n; senone++) {
        if (width > 1 && (int)senone / model->tying.n_states == model->phones.silence)
            add_covering(&fresh, old, senone, width, zeros, (size_t)n_cepstra);
        else
            amt_mixtures_add_copy(&fresh, old, senone, amt_mixture_size(old, senone));
    }
    amt_mixtures_free(old);
    *old = fresh;
}
