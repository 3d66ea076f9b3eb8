#include "amtrain/model/mixtures.h"

#include <string.h>

void amt_mixtures_init(amt_mixtures *mixtures, int n_dims) {
    *mixtures = (amt_mixtures){.n_dims = n_dims};
    AMT_PUSH(mixtures->starts, 0);
}

void amt_mixtures_free(amt_mixtures *mixtures) {
    free(mixtures->starts.at);
    free(mixtures->weights.at);
    free(mixtures->means.at);
    free(mixtures->variances.at);
    free(mixtures->occupancies.at);
    *mixtures = (amt_mixtures){0};
}

size_t amt_mixtures_add(amt_mixtures *mixtures, int n_densities, float occupancy) {
    const size_t first = mixtures->weights.n, end = first + (size_t)n_densities;
    AMT_PUSH(mixtures->starts, (uint32_t)end);
    AMT_PUSH(mixtures->occupancies, occupancy);
    AMT_RESIZE(mixtures->weights, end);
    AMT_RESIZE(mixtures->means, end * (size_t)mixtures->n_dims);
    AMT_RESIZE(mixtures->variances, end * (size_t)mixtures->n_dims);
    return first;
}

void amt_mixtures_copy_density(amt_mixtures *to, size_t to_density, const amt_mixtures *from,
                               size_t from_density) {
    const size_t n = (size_t)from->n_dims;
    to->weights.at[to_density] = from->weights.at[from_density];
    memcpy(to->means.at + to_density * n, from->means.at + from_density * n, n * sizeof(float));
    memcpy(to->variances.at + to_density * n, from->variances.at + from_density * n,
           n * sizeof(float));
}

size_t amt_mixtures_add_copy(amt_mixtures *to, const amt_mixtures *from, size_t senone,
                             int n_densities) {
    const size_t first = amt_mixtures_add(to, n_densities, from->occupancies.at[senone]);
    for (int k = 0; k < AMT_MIN(n_densities, amt_mixture_size(from, senone)); k++)
        amt_mixtures_copy_density(to, first + k, from, from->starts.at[senone] + k);
    return first;
}

void amt_mixtures_unpad(amt_mixtures *mixtures) {
    amt_mixtures bare;
    amt_mixtures_init(&bare, mixtures->n_dims);
    for (size_t senone = 0; senone < mixtures->occupancies.n; senone++) {
        int n = amt_mixture_size(mixtures, senone);
        while (n > 1 &&
               amt_density_is_padding(mixtures, mixtures->starts.at[senone] + (size_t)n - 1))
            n--;
        amt_mixtures_add_copy(&bare, mixtures, senone, n);
    }
    amt_mixtures_free(mixtures);
    *mixtures = bare;
}

void amt_mixture_moments(const amt_mixtures *mixtures, size_t senone, const float *weights,
                         size_t dim, double *mean, double *variance) {
    const size_t first = mixtures->starts.at[senone];
    double total = 1e-30, sum = 0, squares = 1e-30;
    for (size_t k = first; k < mixtures->starts.at[senone + 1]; k++) {
        const size_t at = k * (size_t)mixtures->n_dims + dim;
        const double weight = amt_density_is_padding(mixtures, k) ? 0
                              : weights                           ? weights[k - first]
                                                                  : mixtures->weights.at[k];
        total += weight;
        sum += weight * mixtures->means.at[at];
        squares += weight * ((double)mixtures->means.at[at] * mixtures->means.at[at] +
                             mixtures->variances.at[at]);
    }
    *mean = sum / total;
    *variance = AMT_MAX(squares / total - *mean * *mean, 1e-10);
}

int amt_mixtures_width(const amt_mixtures *mixtures) {
    int width = 0;
    for (size_t senone = 0; senone < mixtures->occupancies.n; senone++)
        width = AMT_MAX(width, amt_mixture_size(mixtures, senone));
    return width;
}

bool amt_floor_probabilities(float *values, size_t n, double floor, bool keep_zeros) {
    double total = 0, floored = 0;
    for (size_t i = 0; i < n; i++)
        total += values[i];
    if (!(total > 0))
        return false;
    for (size_t i = 0; i < n; i++) {
        if (values[i] > 0 || !keep_zeros)
            values[i] = (float)AMT_MAX(values[i] / total, floor);
        floored += values[i];
    }
    for (size_t i = 0; i < n; i++)
        values[i] = (float)(values[i] / floored);
    return true;
}

bool amt_all_within(const amt_floats *values, float least, float most) {
    bool within = true;
    for (size_t i = 0; i < values->n; i++)
        within &= (values->at[i] >= least) & (values->at[i] <= most);
    return within;
}

bool amt_mixtures_are_sound(const amt_mixtures *mixtures, size_t n_senones) {
    const size_t n = mixtures->weights.n, n_values = n * (size_t)mixtures->n_dims;
    bool fit = mixtures->occupancies.n == n_senones && mixtures->starts.n == n_senones + 1 &&
               mixtures->starts.at[0] == 0 && mixtures->starts.at[n_senones] == n &&
               mixtures->means.n == n_values && mixtures->variances.n == n_values;
    for (size_t senone = 0; fit && senone < n_senones; senone++)
        fit = amt_mixture_size(mixtures, senone) >= 1 &&
              amt_mixture_size(mixtures, senone) <= AMT_MAX_DENSITIES;
    return fit && amt_all_within(&mixtures->means, -1e9F, 1e9F) &&
           amt_all_within(&mixtures->variances, 1e-12F, 1e35F) &&
           amt_all_within(&mixtures->weights, 1e-30F, 1) &&
           amt_all_within(&mixtures->occupancies, 0, 1e30F);
}

void amt_mixtures_put(const amt_mixtures *mixtures, amt_buffer *buffer) {
    AMT_PUT(buffer, mixtures->n_dims);
    AMT_PUT_ARRAY(buffer, mixtures->starts);
    const amt_floats *arrays[] = {&mixtures->weights, &mixtures->means, &mixtures->variances,
                                  &mixtures->occupancies};
    for (size_t i = 0; i < AMT_COUNT(arrays); i++)
        AMT_PUT_ARRAY(buffer, *arrays[i]);
}

void amt_mixtures_get(amt_mixtures *mixtures, amt_reader *reader) {
    AMT_GET(reader, mixtures->n_dims);
    AMT_GET_ARRAY(reader, mixtures->starts);
    amt_floats *arrays[] = {&mixtures->weights, &mixtures->means, &mixtures->variances,
                            &mixtures->occupancies};
    for (size_t i = 0; i < AMT_COUNT(arrays); i++)
        AMT_GET_ARRAY(reader, *arrays[i]);
}
