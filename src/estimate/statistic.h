/* The arithmetic of tree statistics; see trees.h. */
#ifndef AMTRAIN_ESTIMATE_STATISTIC_H
#define AMTRAIN_ESTIMATE_STATISTIC_H

#include "amtrain/base/numeric.h"
#include "amtrain/estimate/trees.h"

static inline size_t statistic_size(int n_dims) {
    return 2 * (size_t)n_dims + 1;
}

static inline double statistic_frames(const double *statistic, int n_dims) {
    return statistic[2 * (size_t)n_dims];
}

static inline void statistic_add(double *restrict to, const double *restrict from, double weight,
                                 int n_dims) {
    for (size_t i = 0; i < statistic_size(n_dims); i++)
        to[i] += weight * from[i];
}

/* The log-likelihood, up to a constant per frame. */
static inline double statistic_objective(const double *statistic, const amt_tree_rules *rules) {
    const int n_dims = rules->n_dims;
    const double n = statistic_frames(statistic, n_dims), per_frame = 1 / n;
    double variances[AMT_MAX_DIMS];
    for (int d = 0; d < n_dims; d++) {
        const double mean = statistic[d] * per_frame,
                     variance = statistic[n_dims + d] * per_frame - mean * mean;
        variances[d] = AMT_MAX(variance, rules->floors[d]);
    }
    return -0.5 * AMT_LN2 * n * amt_log2_product(variances, n_dims);
}

/* The untied senone of one state of the triphone at `index`. */
static inline size_t untied_row(const amt_tying *untied, size_t index, int state) {
    return amt_tying_senones(untied, untied->units.at[index])[state];
}

/* Where a base phone's triphones start; the next phone's start ends them. */
static inline size_t first_triphone(const amt_tying *untied, int phone) {
    return untied->starts.at[(size_t)phone * (size_t)untied->n_phones];
}

#endif
