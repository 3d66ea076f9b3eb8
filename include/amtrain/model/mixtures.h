/* Sets of Gaussian mixtures. */
#ifndef AMTRAIN_MODEL_MIXTURES_H
#define AMTRAIN_MODEL_MIXTURES_H

#include "amtrain/base/settings.h"

/* Diagonal Gaussian mixtures, each with its own number of densities. There is one per senone; or,
 * in a tied model, one per codebook, which then stands for "senone" below. */
typedef struct {
    int n_dims;
    amt_indexes starts;          /* [senone], and one more: the number of its first density */
    amt_floats weights;          /* [density] */
    amt_floats means, variances; /* [density][dim] */
    amt_floats occupancies;      /* [senone]: its frames in the last pass */
} amt_mixtures;

/* PocketSphinx wants the same number of densities in every senone, and picks the best four before
 * it looks at their weights. A Gaussian this flat is never picked over a real one. */
#define AMT_PADDING_VARIANCE 1e30F

static inline bool amt_density_is_padding(const amt_mixtures *mixtures, size_t density) {
    return mixtures->variances.at[density * (size_t)mixtures->n_dims] > AMT_PADDING_VARIANCE / 10;
}

void amt_mixtures_init(amt_mixtures *mixtures, int n_dims);
void amt_mixtures_free(amt_mixtures *mixtures);

/* Appends a senone with room for its densities, and returns the number of the first. */
size_t amt_mixtures_add(amt_mixtures *mixtures, int n_densities, float occupancy);

/* The same, with its first densities those of a senone of `from`. */
size_t amt_mixtures_add_copy(amt_mixtures *to, const amt_mixtures *from, size_t senone,
                             int n_densities);
void amt_mixtures_copy_density(amt_mixtures *to, size_t to_density, const amt_mixtures *from,
                               size_t from_density);

static inline int amt_mixture_size(const amt_mixtures *mixtures, size_t senone) {
    return (int)(mixtures->starts.at[senone + 1] - mixtures->starts.at[senone]);
}

/* Takes the padding off the end of each mixture. */
void amt_mixtures_unpad(amt_mixtures *mixtures);

/* The mean and variance of a senone's whole mixture, in one dimension, by its own weights unless
 * others are given. */
void amt_mixture_moments(const amt_mixtures *mixtures, size_t senone, const float *weights,
                         size_t dim, double *mean, double *variance);

/* The most densities in one senone. */
int amt_mixtures_width(const amt_mixtures *mixtures);

/* Raises weights that are under the floor, and scales them all to a sum of one. Zeros stay if
 * `keep_zeros`. Returns false, changing nothing, if the sum is not positive. */
bool amt_floor_probabilities(float *values, size_t n, double floor, bool keep_zeros);

/* Whether the parts fit together, and every number is in its range. */
bool amt_mixtures_are_sound(const amt_mixtures *mixtures, size_t n_senones);

void amt_mixtures_put(const amt_mixtures *mixtures, amt_buffer *buffer);
void amt_mixtures_get(amt_mixtures *mixtures, amt_reader *reader);

bool amt_all_within(const amt_floats *values, float least, float most);

#endif
