#include <immintrin.h>

#include "variants.h"

typedef __m256 part;
enum { PART_LANES = 8, DENSITY_TILE = 4, ROW_TILE = 5, FFT_ROUNDS = 1 };

#define part_load _mm256_loadu_ps
#define part_store _mm256_storeu_ps
#define part_splat _mm256_set1_ps
#define part_add _mm256_add_ps
#define part_sub _mm256_sub_ps
#define part_mul _mm256_mul_ps
#define part_div _mm256_div_ps
#define part_max _mm256_max_ps
#define part_min _mm256_min_ps
#define part_fma _mm256_fmadd_ps
#define part_fnma _mm256_fnmadd_ps
#define part_above(a, b) ((unsigned)_mm256_movemask_ps(_mm256_cmp_ps(a, b, _CMP_GT_OQ)))
#define part_bits_add(a, b) ((part)_mm256_add_epi32((__m256i)(a), (__m256i)(b)))
#define part_bits_sub(a, b) ((part)_mm256_sub_epi32((__m256i)(a), (__m256i)(b)))
#define part_bits_tag(a, byte)                                                                     \
    ((part)_mm256_or_si256(_mm256_and_si256((__m256i)(a), _mm256_set1_epi32(~0xFF)),               \
                           _mm256_set1_epi32((int)(byte))))
#define part_bits_left23(a) ((part)_mm256_slli_epi32((__m256i)(a), 23))
#define part_bits_right23(a) ((part)_mm256_srli_epi32((__m256i)(a), 23))

typedef int64_t longs __attribute__((vector_size(32), aligned(8), may_alias));

#define longs_max(a, b) longs_if_above(a, b, a, b)
#define longs_above(a, b) ((unsigned)_mm256_movemask_pd((__m256d)((a) > (b))))
#define longs_if_above(a, b, yes, no)                                                              \
    ((longs)_mm256_blendv_pd((__m256d)(no), (__m256d)(yes), (__m256d)((a) > (b))))
#define longs_shift(a, b) __builtin_shufflevector(a, b, 3, 4, 5, 6)

/* AVX2 has no conversion to int64; adding 1.5 * 2^52 leaves the whole number in the low bits. */
INLINE void add_rounded_half(__m128 half, int64_t *sums) {
    const __m256d rounder = _mm256_set1_pd(0x1.8p52);
    const __m256i whole =
        _mm256_sub_epi64((__m256i)_mm256_add_pd(_mm256_cvtps_pd(half), rounder), (__m256i)rounder);
    _mm256_storeu_si256((__m256i_u *)sums,
                        _mm256_add_epi64(_mm256_loadu_si256((__m256i_u *)sums), whole));
}

INLINE void part_add_rounded(part v, int64_t *sums) {
    add_rounded_half(_mm256_castps256_ps128(v), sums);
    add_rounded_half(_mm256_extractf128_ps(v, 1), sums + 4);
}

#include "parts.h"

#include "body.h"

const amt_kernel amt_kernel_avx2 = KERNEL_TABLE("avx2");
