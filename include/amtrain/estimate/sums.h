/* The sufficient statistics of a pass, as fixed-point integers.
 *
 * First come the transition counts, laid out as the model's transitions, and in a tied model
 * the counts of its weights. Then each density of each stream has a row: its weighted sum of x, of
 * x squared, and of 1 (its occupancy), padded to whole vectors. */
#ifndef AMTRAIN_ESTIMATE_SUMS_H
#define AMTRAIN_ESTIMATE_SUMS_H

#include "amtrain/frontend/features.h"
#include "amtrain/model/model.h"

enum { AMT_MAX_ROW = 2 * AMT_MAX_DIMS + AMT_LANES };

/* Plain data. */
typedef struct {
    int32_t n_dims, row_size;
    uint64_t first_row;        /* where the rows start */
    float scales[AMT_MAX_ROW]; /* powers of two: a stored value is the real one times its scale */
} amt_layout;

/* The greatest power of two that keeps `total` under 2^62. */
float amt_scale_for(double total);

/* Picks the finest scales at which `n_frames` frames within `bounds` cannot overflow. */
amt_layout amt_layout_of(int n_dims, const float *bounds, uint64_t n_frames, size_t n_transitions);

/* Where a row starts; with the number of rows, the length of the whole. */
static inline size_t amt_layout_row(const amt_layout *layout, size_t row) {
    return layout->first_row + row * (size_t)layout->row_size;
}

/* The place of the occupancy in a row. Transition counts share its scale. */
static inline int amt_layout_count(const amt_layout *layout) {
    return 2 * layout->n_dims;
}

/* Fills the layout of each of the model's streams, and returns the length of the whole. */
size_t amt_layouts_for(const amt_model *model, const float *largest_cepstra, uint64_t n_frames,
                       amt_layout *layouts);

/* One stream's view. A model's sums are an array of these, with the same `values`. */
typedef struct {
    amt_layout layout;
    int64_t *values;
} amt_sums;

/* A row's real values, up to and with the occupancy, which is also returned. */
double amt_sums_get(const amt_sums *sums, size_t row, double *values);

static inline double amt_sums_value(const amt_sums *sums, size_t row, int place) {
    return (double)sums->values[amt_layout_row(&sums->layout, row) + (size_t)place] /
           sums->layout.scales[place];
}

double amt_sums_occupancy(const amt_sums *sums, size_t row);
double amt_sums_transition(const amt_sums *sums, size_t transition);

#endif
