/* Small dense matrices of doubles, by rows. LAPACK picks its code by CPU, so that a model made
 * with it would differ between machines; these give the same bits everywhere. */
#ifndef AMTRAIN_BASE_MATRIX_H
#define AMTRAIN_BASE_MATRIX_H

#include <stdbool.h>
#include <stddef.h>

/* to[i] += scale * from[i]. */
static inline void amt_vector_add(double *restrict to, const double *restrict from, double scale,
                                  size_t n) {
    for (size_t i = 0; i < n; i++)
        to[i] += scale * from[i];
}

enum { AMT_COMBINE_SLACK = 20 };

/* amt_vector_add of each row in turn, with its scale. It reads and writes up to AMT_COMBINE_SLACK
 * values past the ends. */
void amt_vector_combine(double *to, const double *rows, const double *scales, size_t n_rows,
                        size_t n);

double amt_vector_dot(const double *a, const double *b, size_t n);

/* Each of these three returns a matrix for the caller to free. */
double *amt_matrix_identity(size_t n);

/* a[n_rows][n_inner] times b[n_inner][n_columns]. */
double *amt_matrix_product(const double *a, const double *b, size_t n_rows, size_t n_inner,
                           size_t n_columns);

/* NULL if the matrix is singular. */
double *amt_matrix_inverse(const double *matrix, size_t n);

/* The eigenvectors of a symmetric matrix, as rows, by falling eigenvalue. It destroys the matrix.
 */
double *amt_matrix_eigenvectors(double *matrix, size_t n, double *values);

#endif
