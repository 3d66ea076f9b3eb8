#include "amtrain/base/numeric.h"

#include <math.h>

double amt_log2(double positive) {
    int exponent = 0;
    double mantissa = frexp(positive, &exponent);
    if (mantissa < M_SQRT1_2) {
        mantissa *= 2;
        exponent--;
    }
    /* ln m = 2 (s + s^3/3 + s^5/5 + ...), where s = (m - 1) / (m + 1). */
    const double s = (mantissa - 1) / (mantissa + 1);
    double series = 0;
#pragma GCC unroll 11
    for (int n = 21; n >= 1; n -= 2)
        series = series * (s * s) + 1.0 / n;
    return exponent + 2 * s * series / AMT_LN2;
}

double amt_log2_product(const double *factors, int n) {
    enum { RUN = 8 };
    double product = 1;
    int total = 0;
    for (int first = 0; first < n; first += RUN) {
        double run = 1;
        for (int i = first; i < n && i < first + RUN; i++)
            run *= factors[i];
        int exponent = 0;
        product *= frexp(run, &exponent);
        total += exponent;
    }
    return total + amt_log2(product);
}

double amt_exp2(double x) {
    const double whole = floor(fmin(fmax(x, -1100), 1100) + 0.5);
    const double y = fmin(fmax(x - whole, -0.5), 0.5) * AMT_LN2;
    double series = 1;
    for (int n = 14; n >= 1; n--)
        series = 1 + series * y / n;
    return ldexp(series, (int)whole);
}

double amt_pow(double positive, double exponent) {
    return amt_exp2(exponent * amt_log2(positive));
}

double amt_sinpi(double x) {
    const double whole = floor(x + 0.5);
    const double y = (x - whole) * AMT_PI;
    double series = 1;
    for (int n = 24; n >= 2; n -= 2)
        series = 1 - series * y * y / (n * (n + 1));
    return fmod(whole, 2) == 0 ? y * series : -y * series;
}

double amt_cospi(double x) {
    return amt_sinpi(x + 0.5);
}

/* SplitMix64. */
uint64_t amt_random(uint64_t *state) {
    uint64_t bits = *state += 0x9E3779B97F4A7C15U;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9U;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EBU;
    return bits ^ bits >> 31;
}
