#include <immintrin.h>

#include "variants.h"

typedef __m512 vec;
enum { DENSITY_TILE = 8, ROW_TILE = 5, FFT_ROUNDS = 2 };

#define vec_load _mm512_loadu_ps
#define vec_store _mm512_storeu_ps
#define vec_splat _mm512_set1_ps
#define vec_add _mm512_add_ps
#define vec_sub _mm512_sub_ps
#define vec_mul _mm512_mul_ps
#define vec_div _mm512_div_ps
#define vec_max _mm512_max_ps
#define vec_min _mm512_min_ps
#define vec_fma _mm512_fmadd_ps
#define vec_fnma _mm512_fnmadd_ps
#define vec_above(a, b) _mm512_cmp_ps_mask(a, b, _CMP_GT_OQ)
#define vec_bits_add(a, b) ((vec)_mm512_add_epi32((__m512i)(a), (__m512i)(b)))
#define vec_bits_sub(a, b) ((vec)_mm512_sub_epi32((__m512i)(a), (__m512i)(b)))
#define vec_bits_tag(a, byte)                                                                      \
    ((vec)_mm512_or_si512(_mm512_and_si512((__m512i)(a), _mm512_set1_epi32(~0xFF)),                \
                          _mm512_set1_epi32((int)(byte))))
#define vec_bits_left23(a) ((vec)_mm512_slli_epi32((__m512i)(a), 23))
#define vec_bits_right23(a) ((vec)_mm512_srli_epi32((__m512i)(a), 23))

typedef int64_t longs __attribute__((vector_size(64), aligned(8), may_alias));

#define longs_max(a, b) ((longs)_mm512_max_epi64((__m512i)(a), (__m512i)(b)))
#define longs_above(a, b) _mm512_cmpgt_epi64_mask((__m512i)(a), (__m512i)(b))
#define longs_if_above(a, b, yes, no)                                                              \
    ((longs)_mm512_mask_blend_epi64(longs_above(a, b), (__m512i)(no), (__m512i)(yes)))
#define longs_shift(a, b) ((longs)_mm512_alignr_epi64((__m512i)(b), (__m512i)(a), 7))

INLINE void add_rounded_half(__m256 half, int64_t *sums) {
    _mm512_storeu_si512(sums, _mm512_add_epi64(_mm512_loadu_si512(sums), _mm512_cvtps_epi64(half)));
}

INLINE void vec_add_rounded(vec v, int64_t *sums) {
    add_rounded_half(_mm512_castps512_ps256(v), sums);
    add_rounded_half(_mm512_extractf32x8_ps(v, 1), sums + 8);
}

/* Four perfect shuffles of the 256 values move the row bits of their index into the column's. */
static void vec_transpose(const float *from, const uint32_t *offsets, float *to, size_t to_stride) {
    const __m512i low = _mm512_setr_epi32(0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
    const __m512i high = _mm512_add_epi32(low, _mm512_set1_epi32(8));
    vec rows[5][AMT_LANES];
    UNROLLED
    for (size_t i = 0; i < AMT_LANES; i++)
        rows[0][i] = vec_load(from + offsets[i]);
    UNROLLED
    for (int round = 0; round < 4; round++) {
        UNROLLED
        for (size_t i = 0; i < 8; i++) {
            rows[round + 1][2 * i] =
                _mm512_permutex2var_ps(rows[round][i], low, rows[round][i + 8]);
            rows[round + 1][2 * i + 1] =
                _mm512_permutex2var_ps(rows[round][i], high, rows[round][i + 8]);
        }
    }
    UNROLLED
    for (size_t i = 0; i < AMT_LANES; i++)
        vec_store(to + i * to_stride, rows[4][i]);
}

#include "body.h"

const amt_kernel amt_kernel_avx512 = KERNEL_TABLE("avx512");
