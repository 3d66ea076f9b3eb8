#include <math.h>

#include "amtrain/base/numeric.h"
#include "support/suite.h"

START_TEST(functions_agree_with_libm) {
    uint64_t seed = 1;
    for (int i = 0; i < 20000; i++) {
        const double x = uniform(&seed), power = 900 * x;
        ck_assert_double_eq_tol(amt_exp2(power) / exp2(power), 1, 1e-15);
        ck_assert_double_eq_tol(amt_log2(exp2(power)), power, 3e-13);
        ck_assert_double_eq_tol(amt_log2(1.5 + x), log2(1.5 + x), 1e-15);
        ck_assert_double_eq_tol(amt_sinpi(20 * x), sin(20 * x * AMT_PI), 2e-14);
        ck_assert_double_eq_tol(amt_cospi(20 * x), cos(20 * x * AMT_PI), 2e-14);
    }
}
END_TEST

START_TEST(a_long_product_does_not_overflow) {
    double factors[96];
    for (size_t i = 0; i < AMT_COUNT(factors); i++)
        factors[i] = 1e30;
    ck_assert_double_eq_tol(amt_log2_product(factors, 96), 96 * log2(1e30), 1e-9);
}
END_TEST

TESTS(functions_agree_with_libm, a_long_product_does_not_overflow)
