/* The vector operations in the compiler's generic vectors, for any CPU. */
#ifndef AMTRAIN_KERNEL_GENERIC_H
#define AMTRAIN_KERNEL_GENERIC_H

#include <math.h>

#include "variants.h"

typedef float part __attribute__((vector_size(16), aligned(4), may_alias));
typedef uint32_t part_bits __attribute__((vector_size(16)));
typedef double widened __attribute__((vector_size(32)));
typedef uint64_t pair_bits __attribute__((vector_size(16)));
enum { PART_LANES = 4, DENSITY_TILE = 2, ROW_TILE = 1, FFT_ROUNDS = 1 };

#define part_load(from) (*(const part *)(from))
#define part_store(to, v) (*(part *)(to) = (v))
#define part_splat(x) ((part){x, x, x, x})
#define part_add(a, b) ((a) + (b))
#define part_sub(a, b) ((a) - (b))
#define part_mul(a, b) ((a) * (b))
#define part_div(a, b) ((a) / (b))
#define part_fnma(a, b, c) part_fma(-(a), b, c)
#define part_bits_add(a, b) ((part)((part_bits)(a) + (part_bits)(b)))
#define part_bits_sub(a, b) ((part)((part_bits)(a) - (part_bits)(b)))
#define part_bits_tag(a, byte) ((part)(((part_bits)(a) & ~0xFFU) | (byte)))
#define part_bits_left23(a) ((part)((part_bits)(a) << 23))
#define part_bits_right23(a) ((part)((part_bits)(a) >> 23))

INLINE part part_max(part a, part b) {
    const part_bits above = (part_bits)(a > b);
    return (part)((above & (part_bits)a) | (~above & (part_bits)b));
}

INLINE part part_min(part a, part b) {
    return -part_max(-a, -b);
}

INLINE unsigned part_above(part a, part b) {
    const part_bits lanes = (part_bits)(a > b) & (part_bits){1, 2, 4, 8};
    return lanes[0] | lanes[1] | lanes[2] | lanes[3];
}

INLINE void part_add_rounded(part v, int64_t *sums) {
    for (int i = 0; i < PART_LANES; i++)
        sums[i] += (int64_t)((double)v[i] + 0x1.8p52 - 0x1.8p52);
}

static inline part fused_lanes(part a, part b, part c) {
    return (part){fmaf(a[0], b[0], c[0]), fmaf(a[1], b[1], c[1]), fmaf(a[2], b[2], c[2]),
                  fmaf(a[3], b[3], c[3])};
}

#if defined(FP_FAST_FMAF) || defined(__FMA__) || defined(__ARM_FEATURE_FMA)
#define part_fma fused_lanes
#else
/* Without the instruction, fmaf is very slow. The product of two floats is exact in a double, so
 * the sum in doubles rounds to the right float unless it lands halfway between two, or among the
 * subnormal ones. Only those cases call fmaf. */
INLINE part part_fma(part a, part b, part c) {
    const union {
        widened sum;
        part_bits words[2];
    } fused = {__builtin_convertvector(a, widened) * __builtin_convertvector(b, widened) +
               __builtin_convertvector(c, widened)};
    const part_bits low = __builtin_shufflevector(fused.words[0], fused.words[1], 0, 2, 4, 6);
    const part_bits high = __builtin_shufflevector(fused.words[0], fused.words[1], 1, 3, 5, 7);
    const pair_bits doubtful =
        (pair_bits)((low << 3 == 1U << 31) | ((high << 1) - 1 < (1023U - 126) << 21));
    if (__builtin_expect((doubtful[0] | doubtful[1]) != 0, 0))
        return fused_lanes(a, b, c);
    return __builtin_convertvector(fused.sum, part);
}
#endif

#include "pairs.h"
#include "parts.h"

#endif
