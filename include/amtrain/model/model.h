/* A continuous HMM-GMM acoustic model. */
#ifndef AMTRAIN_MODEL_MODEL_H
#define AMTRAIN_MODEL_MODEL_H

#include "amtrain/base/settings.h"
#include "amtrain/model/forest.h"

/* Diagonal Gaussian mixtures, one per senone, each with its own number of densities. */
typedef struct {
    int n_dims;
    amt_indexes starts;          /* [senone], and one more: the number of its first density */
    amt_floats weights;          /* [density] */
    amt_floats means, variances; /* [density][dim] */
    amt_floats occupancies;      /* [senone]: its frames in the last pass */
} amt_mixtures;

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

/* The mean and variance of a senone's whole mixture, in one dimension. */
void amt_mixture_moments(const amt_mixtures *mixtures, size_t senone, size_t dim, double *mean,
                         double *variance);

/* The most densities in one senone. */
int amt_mixtures_width(const amt_mixtures *mixtures);

/* Raises weights that are under the floor, and scales them all to a sum of one. Zeros stay if
 * `keep_zeros`. Returns false, changing nothing, if the sum is not positive. */
bool amt_floor_probabilities(float *values, size_t n, double floor, bool keep_zeros);

/* Zeroed is empty. */
typedef struct {
    amt_phones phones;
    amt_tying tying;
    amt_forest forest; /* empty until the states are tied */
    amt_mixtures mixtures;
    amt_floats transitions; /* [phone][from state][to state, or the exit]; 0 where not allowed */
} amt_model;

void amt_model_free(amt_model *model);

static inline size_t amt_transitions_per_phone(int n_states) {
    return (size_t)n_states * (size_t)(n_states + 1);
}

/* Sets the base phones and their first transitions. The mixtures are left empty. */
void amt_model_init(amt_model *model, const amt_phones *phones, const amt_model_settings *settings,
                    int n_dims);

/* Moves `tying` into the model. Each senone starts as one Gaussian, from its CI senone's mixture.
 */
void amt_model_retie(amt_model *model, amt_tying *tying);

/* Fails if the parts do not fit together, or a number is not finite or is out of its range. */
amt_status amt_model_check(const amt_model *model, amt_error *error);

void amt_model_put(const amt_model *model, amt_buffer *buffer);

/* Fails the reader unless the model is whole and passes amt_model_check. Free it either way. */
void amt_model_get(amt_model *model, amt_reader *reader);

#endif
