#include <arm_neon.h>

#include "variants.h"

typedef float32x4_t part;
enum { PART_LANES = 4, DENSITY_TILE = 4, ROW_TILE = 5, FFT_ROUNDS = 1 };

#define part_load vld1q_f32
#define part_store vst1q_f32
#define part_splat vdupq_n_f32
#define part_add vaddq_f32
#define part_sub vsubq_f32
#define part_mul vmulq_f32
#define part_div vdivq_f32
#define part_max(a, b) vbslq_f32(vcgtq_f32(a, b), a, b)
#define part_min(a, b) vbslq_f32(vcltq_f32(a, b), a, b)
#define part_fma(a, b, c) vfmaq_f32(c, a, b)
#define part_fnma(a, b, c) vfmsq_f32(c, a, b)
#define part_above(a, b) vaddvq_u32(vandq_u32(vcgtq_f32(a, b), (uint32x4_t){1, 2, 4, 8}))
#define part_bits_add(a, b) ((part)vaddq_u32((uint32x4_t)(a), (uint32x4_t)(b)))
#define part_bits_sub(a, b) ((part)vsubq_u32((uint32x4_t)(a), (uint32x4_t)(b)))
#define part_bits_tag(a, byte)                                                                     \
    ((part)vbslq_u32(vdupq_n_u32(0xFF), vdupq_n_u32(byte), (uint32x4_t)(a)))
#define part_bits_left23(a) ((part)vshlq_n_u32((uint32x4_t)(a), 23))
#define part_bits_right23(a) ((part)vshrq_n_u32((uint32x4_t)(a), 23))

INLINE void part_add_rounded(part v, int64_t *sums) {
    vst1q_s64(sums, vaddq_s64(vld1q_s64(sums), vcvtnq_s64_f64(vcvt_f64_f32(vget_low_f32(v)))));
    vst1q_s64(sums + 2, vaddq_s64(vld1q_s64(sums + 2), vcvtnq_s64_f64(vcvt_high_f64_f32(v))));
}

#include "pairs.h"
#include "parts.h"

#include "body.h"

const amt_kernel amt_kernel_neon = KERNEL_TABLE("neon");
