/* exp2 and ln, shared by the kernels. */
#ifndef AMTRAIN_KERNEL_BODY_MATH_H
#define AMTRAIN_KERNEL_BODY_MATH_H

/* Adding this to a float under 2^22 leaves it, rounded to a whole number, in the low bits. */
#define ROUNDER 0x1.8p23F

INLINE vec vec_round(vec x) {
    return vec_sub(vec_add(x, vec_splat(ROUNDER)), vec_splat(ROUNDER));
}

/* 2^x for x under 1, with a relative error of 3e-7. Results stop at 2^-60, so that products of
 * two are never subnormal, which would be slow. */
INLINE vec vec_exp2(vec x) {
    x = vec_max(x, vec_splat(-60));
    const vec shifted = vec_add(x, vec_splat(ROUNDER));
    const vec f = vec_sub(x, vec_sub(shifted, vec_splat(ROUNDER)));
    vec p = vec_fma(f, vec_splat(1.3264727e-3F), vec_splat(9.6715128e-3F));
    p = vec_fma(f, p, vec_splat(5.5507337e-2F));
    p = vec_fma(f, p, vec_splat(2.4022242e-1F));
    p = vec_fma(f, p, vec_splat(6.9314698e-1F));
    p = vec_fma(f, p, vec_splat(1));
    return vec_bits_add(p, vec_bits_left23(shifted));
}

/* ln x for positive normal x: x = m 2^e with m within a factor sqrt 2 of 1, then the atanh series.
 */
INLINE vec vec_log(vec x) {
    const vec one = vec_splat(1);
    const vec biased = vec_bits_right23(vec_bits_add(x, vec_bits_sub(one, vec_splat(0.70710678F))));
    const vec m = vec_bits_add(vec_bits_sub(x, vec_bits_left23(biased)), one);
    const vec e = vec_sub(vec_bits_add(biased, vec_splat(ROUNDER)), vec_splat(ROUNDER + 127));
    const vec s = vec_div(vec_sub(m, one), vec_add(m, one)), s2 = vec_mul(s, s);
    vec p = vec_fma(s2, vec_splat(2.0F / 9), vec_splat(2.0F / 7));
    p = vec_fma(s2, p, vec_splat(2.0F / 5));
    p = vec_fma(s2, p, vec_splat(2.0F / 3));
    p = vec_fma(s2, p, vec_splat(2));
    return vec_fma(e, vec_splat(0.69314718F), vec_mul(s, p));
}

#endif
