/* From samples to cepstra and features, with a frame in each lane. */
#ifndef AMTRAIN_KERNEL_BODY_FRONTEND_H
#define AMTRAIN_KERNEL_BODY_FRONTEND_H

#include "body_math.h"

typedef struct {
    vec re, im;
} complex_vec;

INLINE complex_vec complex_load(const float *points, size_t index) {
    const float *at = points + index * 2 * AMT_LANES;
    return (complex_vec){vec_load(at), vec_load(at + AMT_LANES)};
}

INLINE void complex_store(float *points, size_t index, vec re, vec im) {
    float *at = points + index * 2 * AMT_LANES;
    vec_store(at, re);
    vec_store(at + AMT_LANES, im);
}

INLINE complex_vec complex_turn(complex_vec z, const float *twiddles, size_t index) {
    const vec c = vec_splat(twiddles[2 * index]), s = vec_splat(twiddles[2 * index + 1]);
    return (complex_vec){vec_fnma(z.im, s, vec_mul(z.re, c)), vec_fma(z.re, s, vec_mul(z.im, c))};
}

/* Even samples become real parts and odd ones imaginary, in bit-reversed order. */
static void load_windows(const amt_filterbank *bank, const float *samples, float *points) {
    _Alignas(64) float tile[AMT_LANES][AMT_LANES];
    uint32_t starts[AMT_LANES];
    const int size = bank->window_size;
    for (int lane = 0; lane < AMT_LANES; lane++)
        starts[lane] = (uint32_t)(lane * bank->shift);
    vec mean = vec_splat(0);
    for (int first = 0; bank->remove_dc && first < size; first += AMT_LANES) {
        vec_transpose(samples + first, starts, tile[0], AMT_LANES);
        for (int i = 0; i < AMT_MIN(size - first, AMT_LANES); i++)
            mean = vec_add(mean, vec_load(tile[i]));
    }
    mean = vec_div(mean, vec_splat((float)size));
    const int32_t *reversed = bank->reversed;
    const float *window = bank->window;
    for (size_t first = 0; first < (size_t)size; first += AMT_LANES) {
        vec_transpose(samples + first, starts, tile[0], AMT_LANES);
        for (size_t i = first; i < AMT_MIN((size_t)size, first + AMT_LANES); i++)
            vec_store(points + (2 * (size_t)reversed[i / 2] + i % 2) * AMT_LANES,
                      vec_mul(vec_sub(vec_load(tile[i - first]), mean), vec_splat(window[i])));
    }
    for (size_t i = (size_t)size, end = (size_t)bank->n_points; i < end; i++)
        vec_store(points + (2 * (size_t)reversed[i / 2] + i % 2) * AMT_LANES, vec_splat(0));
}

/* `n_rounds` rounds of butterflies, from those that are `half` apart, without leaving the
 * registers.
 */
INLINE void butterflies(float *points, const float *twiddles, size_t n, size_t half,
                        const size_t n_rounds) {
    const size_t size = (size_t)1 << n_rounds, step = n / half;
    for (size_t j = 0; j < half; j++) {
        for (size_t start = j; start < n; start += size * half) {
            complex_vec z[1 << FFT_ROUNDS];
            UNROLLED
            for (size_t i = 0; i < size; i++)
                z[i] = complex_load(points, start + i * half);
            UNROLLED
            for (size_t k = 0; k < n_rounds * size; k++) {
                const size_t round = k / size, i = k % size, apart = (size_t)1 << round;
                if (i & apart)
                    continue;
                const complex_vec a = z[i],
                                  b = complex_turn(z[i + apart], twiddles,
                                                   (j + i % apart * half) * step >> round);
                z[i] = (complex_vec){vec_add(a.re, b.re), vec_add(a.im, b.im)};
                z[i + apart] = (complex_vec){vec_sub(a.re, b.re), vec_sub(a.im, b.im)};
            }
            UNROLLED
            for (size_t i = 0; i < size; i++)
                complex_store(points, start + i * half, z[i].re, z[i].im);
        }
    }
}

static void transform(const amt_filterbank *bank, float *points) {
    const size_t n = (size_t)bank->n_points / 2;
    size_t half = 1;
    for (; half << FFT_ROUNDS <= n; half <<= FFT_ROUNDS)
        butterflies(points, bank->twiddles, n, half, FFT_ROUNDS);
    for (; half < n; half *= 2)
        butterflies(points, bank->twiddles, n, half, 1);
}

/* Untangles the half-length transform Z: 2 X[k] = (Z[k] + Z*[n-k]) - i w^k (Z[k] - Z*[n-k]). */
INLINE vec power_of(complex_vec a, complex_vec b, const float *twiddles, size_t k) {
    const complex_vec odd =
        complex_turn((complex_vec){vec_add(a.im, b.im), vec_sub(b.re, a.re)}, twiddles, k);
    const vec re = vec_add(vec_add(a.re, b.re), odd.re), im = vec_add(vec_sub(a.im, b.im), odd.im);
    return vec_mul(vec_fma(re, re, vec_mul(im, im)), vec_splat(0.25F));
}

/* Each bin's power takes the place of its real part. */
static void power_spectrum(const amt_filterbank *bank, float *points) {
    const size_t n = (size_t)bank->n_points / 2;
    const float *twiddles = bank->twiddles;
    for (size_t k = 0; k <= n / 2; k++) {
        const size_t mirror = (n - k) & (n - 1);
        const complex_vec a = complex_load(points, k), b = complex_load(points, mirror);
        vec_store(points + 2 * k * AMT_LANES, power_of(a, b, twiddles, k));
        vec_store(points + 2 * mirror * AMT_LANES, power_of(b, a, twiddles, mirror));
    }
}

INLINE vec weighted_sum(const float *weights, const float *blocks, size_t stride, int n) {
    vec sum = vec_splat(0);
    for (int i = 0; i < n; i++)
        sum = vec_fma(vec_splat(weights[i]), vec_load(blocks + i * stride), sum);
    return sum;
}

static void filter_energies(const amt_filterbank *bank, const float *samples, float *work,
                            float *energies) {
    const size_t stride = (size_t)2 * AMT_LANES;
    load_windows(bank, samples, work);
    transform(bank, work);
    power_spectrum(bank, work);
    const float *weights = bank->filter_weights;
    for (int f = 0; f < bank->n_filters; f++) {
        const int first = bank->filter_bins[2 * f], n = bank->filter_bins[2 * f + 1];
        vec_store(energies + f * AMT_LANES,
                  weighted_sum(weights, work + first * stride, stride, n));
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
        vec_store(cepstra + c * AMT_LANES,
                  weighted_sum(matrix + c * n_filters, logs, AMT_LANES, n_filters));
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
