/* From samples to cepstra and features, with a frame in each lane. */
#ifndef AMTRAIN_KERNEL_BODY_FRONTEND_H
#define AMTRAIN_KERNEL_BODY_FRONTEND_H

#include "body_math.h"

typedef struct {
    vec re, im;
} complex_vec;

INLINE complex_vec complex_load(const float *points, int index) {
    const float *at = points + (size_t)index * 2 * AMT_LANES;
    return (complex_vec){vec_load(at), vec_load(at + AMT_LANES)};
}

INLINE void complex_store(float *points, int index, vec re, vec im) {
    float *at = points + (size_t)index * 2 * AMT_LANES;
    vec_store(at, re);
    vec_store(at + AMT_LANES, im);
}

INLINE complex_vec complex_turn(complex_vec z, const float *twiddles, int index) {
    const vec c = vec_splat(twiddles[2 * index]), s = vec_splat(twiddles[2 * index + 1]);
    return (complex_vec){vec_fnma(z.im, s, vec_mul(z.re, c)), vec_fma(z.re, s, vec_mul(z.im, c))};
}

/* Even samples become real parts and odd ones imaginary, in bit-reversed order. */
static void load_windows(const amt_filterbank *bank, const float *samples, float *lanes,
                         float *points) {
    uint32_t starts[AMT_LANES];
    for (int lane = 0; lane < AMT_LANES; lane++)
        starts[lane] = (uint32_t)(lane * bank->shift);
    for (int i = 0; i < bank->window_size; i += AMT_LANES)
        vec_transpose(samples + i, starts, lanes + i * AMT_LANES, AMT_LANES);
    vec mean = vec_splat(0);
    if (bank->remove_dc) {
        for (int i = 0; i < bank->window_size; i++)
            mean = vec_add(mean, vec_load(lanes + i * AMT_LANES));
        mean = vec_div(mean, vec_splat((float)bank->window_size));
    }
    for (int i = 0; i < bank->n_points; i++) {
        vec x = vec_splat(0);
        if (i < bank->window_size)
            x = vec_mul(vec_sub(vec_load(lanes + i * AMT_LANES), mean), vec_splat(bank->window[i]));
        vec_store(points + (2 * bank->reversed[i / 2] + i % 2) * AMT_LANES, x);
    }
}

static void transform(const amt_filterbank *bank, float *points) {
    const int n = bank->n_points / 2;
    for (int half = 1, step = n; half < n; half *= 2, step /= 2) {
        for (int start = 0; start < n; start += 2 * half) {
            for (int j = 0; j < half; j++) {
                const complex_vec a = complex_load(points, start + j);
                const complex_vec b =
                    complex_turn(complex_load(points, start + half + j), bank->twiddles, j * step);
                complex_store(points, start + j, vec_add(a.re, b.re), vec_add(a.im, b.im));
                complex_store(points, start + half + j, vec_sub(a.re, b.re), vec_sub(a.im, b.im));
            }
        }
    }
}

/* Untangles the half-length transform Z: 2 X[k] = (Z[k] + Z*[n-k]) - i w^k (Z[k] - Z*[n-k]). */
static void power_spectrum(const amt_filterbank *bank, const float *points, float *power) {
    const int n = bank->n_points / 2;
    for (int k = 0; k < n; k++) {
        const complex_vec a = complex_load(points, k), b = complex_load(points, (n - k) & (n - 1));
        const complex_vec odd = complex_turn(
            (complex_vec){vec_add(a.im, b.im), vec_sub(b.re, a.re)}, bank->twiddles, k);
        const vec re = vec_add(vec_add(a.re, b.re), odd.re),
                  im = vec_add(vec_sub(a.im, b.im), odd.im);
        vec_store(power + k * AMT_LANES,
                  vec_mul(vec_fma(re, re, vec_mul(im, im)), vec_splat(0.25F)));
    }
}

INLINE vec weighted_sum(const float *weights, const float *blocks, int n) {
    vec sum = vec_splat(0);
    for (int i = 0; i < n; i++)
        sum = vec_fma(vec_splat(weights[i]), vec_load(blocks + i * AMT_LANES), sum);
    return sum;
}

static void filter_energies(const amt_filterbank *bank, const float *samples, float *work,
                            float *energies) {
    float *points = work + bank->n_points * AMT_LANES;
    load_windows(bank, samples, work, points);
    transform(bank, points);
    power_spectrum(bank, points, work);
    const float *weights = bank->filter_weights;
    for (int f = 0; f < bank->n_filters; f++) {
        const int first = bank->filter_bins[2 * f], n = bank->filter_bins[2 * f + 1];
        vec_store(energies + f * AMT_LANES, weighted_sum(weights, work + first * AMT_LANES, n));
        weights += n;
    }
}

static void cepstra(const float *matrix, int n_cepstra, int n_filters, const float *energies,
                    float *cepstra) {
    float logs[AMT_MAX_FILTERS * AMT_LANES];
    for (int f = 0; f < n_filters; f++)
        vec_store(logs + f * AMT_LANES,
                  vec_log(vec_add(vec_load(energies + f * AMT_LANES), vec_splat(1e-4F))));
    for (int c = 0; c < n_cepstra; c++)
        vec_store(cepstra + c * AMT_LANES, weighted_sum(matrix + c * n_filters, logs, n_filters));
}

static void project(const float *matrix, int n_rows, int n_inputs, const float *const *inputs,
                    size_t n_frames, float *to, size_t stride) {
    for (size_t t = 0; t < n_frames; t += AMT_LANES) {
        for (int first = 0; first < n_rows; first += DENSITY_TILE) {
            /* A tile that overhangs does the last row again. */
            const float *rows[DENSITY_TILE];
            vec totals[DENSITY_TILE];
            UNROLLED
            for (int r = 0; r < DENSITY_TILE; r++) {
                rows[r] = matrix + AMT_MIN(first + r, n_rows - 1) * n_inputs;
                totals[r] = vec_splat(0);
            }
            for (size_t i = 0; i < (size_t)n_inputs; i++) {
                const vec x = vec_load(inputs[i] + t);
                UNROLLED
                for (int r = 0; r < DENSITY_TILE; r++)
                    totals[r] = vec_fma(x, vec_splat(rows[r][i]), totals[r]);
            }
            UNROLLED
            for (int r = 0; r < DENSITY_TILE; r++)
                vec_store(to + AMT_MIN(first + r, n_rows - 1) * stride + t, totals[r]);
        }
    }
}

#endif
