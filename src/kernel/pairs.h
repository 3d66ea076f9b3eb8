/* The operations on `longs`, for 128-bit registers. */
#ifndef AMTRAIN_KERNEL_PAIRS_H
#define AMTRAIN_KERNEL_PAIRS_H

typedef int64_t longs __attribute__((vector_size(16), aligned(8), may_alias));

#define longs_max(a, b) longs_if_above(a, b, a, b)
#define longs_shift(a, b) __builtin_shufflevector(a, b, 1, 2)

INLINE unsigned longs_above(longs a, longs b) {
    return (unsigned)(a[0] > b[0]) | (unsigned)(a[1] > b[1]) << 1;
}

INLINE longs longs_if_above(longs a, longs b, longs yes, longs no) {
    const longs above = a > b;
    return (above & yes) | (~above & no);
}

#endif
