/* Elementary functions that give the same bits everywhere. libm's pick their code by CPU and
 * version, so nothing that shapes a model may call them; sqrt, which IEEE 754 fixes, is safe.
 * All are within a few units in the last place. */
#ifndef AMTRAIN_BASE_NUMERIC_H
#define AMTRAIN_BASE_NUMERIC_H

#include <stdint.h>

#define AMT_PI 3.14159265358979323846
#define AMT_LN2 0.69314718055994530942

double amt_log2(double positive);
double amt_exp2(double x);
double amt_pow(double positive, double exponent);

/* With one logarithm for them all. Each factor lies between 1e-38 and 1e38. */
double amt_log2_product(const double *factors, int n);

/* cos(pi x) and sin(pi x). */
double amt_cospi(double x);
double amt_sinpi(double x);

/* The next of a seeded sequence of random bits. */
uint64_t amt_random(uint64_t *state);

#endif
