/* Scoring a mixture and accumulating its sums, with frames in the lanes. */
#ifndef AMTRAIN_KERNEL_BODY_MIXTURE_H
#define AMTRAIN_KERNEL_BODY_MIXTURE_H

#include "body_math.h"

#define LEAST_LOG (-0x1p20F)

typedef struct {
    const float *columns;
    size_t stride;
    int n_dims;
    const float *mixture;
    amt_lookahead ahead;
} frame_lanes;

INLINE void look_ahead(const frame_lanes *frames, const float *at) {
    const ptrdiff_t place = at - frames->mixture;
    __builtin_prefetch(frames->ahead.mixture + place, 0, 2);
    if (frames->ahead.sums) {
        __builtin_prefetch(frames->ahead.sums + place, 0, 2);
        __builtin_prefetch(frames->ahead.sums + place + AMT_LANES / 2, 0, 2);
    }
}

/* Log-likelihoods of `n` densities, from `first`, of a group of `size`. A small group sums its
 * dimensions in several interleaved chains, or it would wait on each multiply-add in turn. */
INLINE vec score_tile(const float *group, const int size, const int first, const int n,
                      frame_lanes frames, float *logs, vec best) {
    const int n_chains = size == 1 ? 4 : size == 2 ? 2 : 1;
    vec total[AMT_DENSITY_GROUP];
    UNROLLED
    for (int i = 0; i < n * n_chains; i++)
        total[i] = vec_splat(i < n ? group[first + i] : 0);

    const float *pairs = group + size + 2 * first, *column = frames.columns;
    for (int dim = 0; dim < frames.n_dims; dim += n_chains) {
        UNROLLED
        for (int chain = 0; chain < n_chains; chain++) {
            if (chain && dim + chain >= frames.n_dims)
                break;
            const vec x = vec_load(column);
            if (first == 0)
                look_ahead(&frames, pairs);
            UNROLLED
            for (int k = 0; k < n; k++) {
                const vec z = vec_fma(x, vec_splat(pairs[2 * k]), vec_splat(pairs[2 * k + 1]));
                total[chain * n + k] = vec_fnma(z, z, total[chain * n + k]);
            }
            pairs += 2 * size;
            column += frames.stride;
        }
    }
    UNROLLED
    for (int k = 0; k < n; k++) {
        UNROLLED
        for (int chain = 1; chain < n_chains; chain++)
            total[k] = vec_add(total[k], total[chain * n + k]);
        vec_store(logs + (first + k) * AMT_LANES, total[k]);
        best = vec_max(total[k], best);
    }
    return best;
}

INLINE vec score_group(const float *group, const int size, frame_lanes frames, float *logs,
                       vec best) {
    UNROLLED
    for (int first = 0; first < size; first += DENSITY_TILE)
        best =
            score_tile(group, size, first, AMT_MIN(size - first, DENSITY_TILE), frames, logs, best);
    return best;
}

/* Stores each density's lane block of log-likelihoods, and returns the best. */
INLINE vec score_densities(int n_densities, frame_lanes frames, float *logs) {
    vec best = vec_splat(LEAST_LOG);
    for (int first = 0; first < n_densities; first += AMT_DENSITY_GROUP) {
        const float *group = frames.mixture + amt_packed_size(first, frames.n_dims);
        /* Each size gets its own copy of the loop, with its totals in registers. */
        UNROLLED
        for (int size = AMT_DENSITY_GROUP; size >= 1; size--)
            if (size == AMT_MIN(n_densities - first, AMT_DENSITY_GROUP))
                best = score_group(group, size, frames, logs + first * AMT_LANES, best);
    }
    return best;
}

static void score(const float *mixture, int n_densities, int n_dims, const float *columns,
                  size_t stride, const amt_lookahead *ahead, amt_lane_scores *scores,
                  float *shares) {
    const vec exponent = vec_round(score_densities(
        n_densities, (frame_lanes){columns, stride, n_dims, mixture, *ahead}, shares));
    vec sum = vec_splat(0);
    for (int k = 0; k < n_densities; k++) {
        const vec share = vec_exp2(vec_sub(vec_load(shares + k * AMT_LANES), exponent));
        vec_store(shares + k * AMT_LANES, share);
        sum = vec_add(sum, share);
    }
    vec_store(scores->sum, sum);
    vec_store(scores->exponent, exponent);
}

static void soften(amt_lane_scores *scores, float power) {
    const vec logs = vec_mul(
        vec_fma(vec_log(vec_load(scores->sum)), vec_splat(1.44269504F), vec_load(scores->exponent)),
        vec_splat(power));
    const vec exponent = vec_round(logs);
    vec_store(scores->sum, vec_exp2(vec_sub(logs, exponent)));
    vec_store(scores->exponent, exponent);
}

INLINE void accumulate_tile(const float *posteriors, unsigned lanes, const uint32_t *offsets,
                            const float *rows, const float *scales, const int n, int64_t *sums) {
    vec total[ROW_TILE];
    UNROLLED
    for (int i = 0; i < n; i++)
        total[i] = vec_splat(0);
    for (; lanes; lanes &= lanes - 1) {
        const int lane = __builtin_ctz(lanes);
        const vec posterior = vec_splat(posteriors[lane]);
        UNROLLED
        for (int i = 0; i < n; i++)
            total[i] = vec_fma(posterior, vec_load(rows + offsets[lane] + i * AMT_LANES), total[i]);
    }
    UNROLLED
    for (int i = 0; i < n; i++)
        vec_add_rounded(vec_mul(total[i], vec_load(scales + i * AMT_LANES)), sums + i * AMT_LANES);
}

static void accumulate(const amt_batch *batch, const float *shares, int n_densities, float least,
                       const float *rows, const float *scales, size_t row_size, int64_t *sums) {
    /* Listing the densities that count, without branches, saves a misprediction on each. */
    struct {
        uint16_t density, lanes;
    } counting[AMT_MAX_DENSITIES];
    int n_counting = 0;
    const vec weight = vec_load(batch->weights);
    for (int k = 0; k < n_densities; k++) {
        const unsigned lanes =
            vec_above(vec_mul(weight, vec_load(shares + k * AMT_LANES)), vec_splat(least));
        counting[n_counting].density = (uint16_t)k;
        counting[n_counting].lanes = (uint16_t)lanes;
        n_counting += lanes != 0;
    }
    for (int i = 0; i < n_counting; i++) {
        const size_t k = counting[i].density, tile = (size_t)ROW_TILE * AMT_LANES;
        float posteriors[AMT_LANES];
        vec_store(posteriors, vec_mul(weight, vec_load(shares + k * AMT_LANES)));
        size_t at = 0;
        for (; at + tile <= row_size; at += tile)
            accumulate_tile(posteriors, counting[i].lanes, batch->offsets, rows + at, scales + at,
                            ROW_TILE, sums + k * row_size + at);
        for (; at < row_size; at += AMT_LANES)
            accumulate_tile(posteriors, counting[i].lanes, batch->offsets, rows + at, scales + at,
                            1, sums + k * row_size + at);
    }
}

#endif
