#include "amtrain/base/matrix.h"

#include "support/suite.h"

enum { N = 23 };

static double *make_symmetric(void) {
    double *matrix = amt_alloc((size_t)N * N, sizeof *matrix);
    uint64_t seed = 1;
    for (int i = 0; i < N; i++)
        for (int j = 0; j < i; j++) /* with zeros on the diagonal, so that it needs pivoting */
            matrix[i * N + j] = matrix[j * N + i] = uniform(&seed);
    return matrix;
}

START_TEST(a_matrix_times_its_inverse_is_the_identity) {
    double *matrix = make_symmetric(), *inverse = amt_matrix_inverse(matrix, N);
    double *product = amt_matrix_product(matrix, inverse, N, N, N);
    for (int i = 0; i < N * N; i++)
        ck_assert_double_eq_tol(product[i], i % (N + 1) == 0, 1e-9);
    ck_assert_ptr_null(amt_matrix_inverse((double[]){1, 2, 2, 4}, 2));
    free(matrix);
    free(inverse);
    free(product);
}
END_TEST

START_TEST(eigenvectors_are_only_stretched_and_come_largest_first) {
    double *matrix = make_symmetric(), *spent = make_symmetric(), values[N];
    double *vectors = amt_matrix_eigenvectors(spent, N, values),
           *images = amt_matrix_product(vectors, matrix, N, N, N);
    for (int i = 0; i < N * N; i++)
        ck_assert_double_eq_tol(images[i], values[i / N] * vectors[i], 1e-8);
    for (size_t i = 0; i < N; i++) {
        ck_assert(i == 0 || values[i] < values[i - 1]);
        ck_assert_double_eq_tol(amt_vector_dot(vectors + i * N, vectors + i * N, N), 1, 1e-12);
    }
    free(matrix);
    free(spent);
    free(vectors);
    free(images);
}
END_TEST

TESTS(a_matrix_times_its_inverse_is_the_identity,
      eigenvectors_are_only_stretched_and_come_largest_first)
