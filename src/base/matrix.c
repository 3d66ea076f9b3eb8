#include "amtrain/base/matrix.h"

#include <math.h>

#include "amtrain/base/memory.h"

void amt_vector_combine(double *to, const double *rows, const double *scales, size_t n_rows,
                        size_t n) {
    typedef double pair __attribute__((vector_size(16), aligned(8), may_alias));
    enum { N_PAIRS = AMT_COMBINE_SLACK / 2 };
    for (size_t first = 0; first < n; first += AMT_COMBINE_SLACK) {
        pair sums[N_PAIRS];
        for (size_t i = 0; i < N_PAIRS; i++)
            sums[i] = ((const pair *)(to + first))[i];
        for (size_t row = 0; row < n_rows; row++)
            for (size_t i = 0; i < N_PAIRS; i++)
                sums[i] += scales[row] * ((const pair *)(rows + row * n + first))[i];
        for (size_t i = 0; i < N_PAIRS; i++)
            ((pair *)(to + first))[i] = sums[i];
    }
}

double amt_vector_dot(const double *a, const double *b, size_t n) {
    double sum = 0;
    for (size_t i = 0; i < n; i++)
        sum += a[i] * b[i];
    return sum;
}

double *amt_matrix_identity(size_t n) {
    double *identity = amt_alloc(n * n, sizeof *identity);
    for (size_t i = 0; i < n; i++)
        identity[i * n + i] = 1;
    return identity;
}

double *amt_matrix_product(const double *a, const double *b, size_t n_rows, size_t n_inner,
                           size_t n_columns) {
    double *product = amt_alloc(n_rows * n_columns, sizeof *product);
    for (size_t i = 0; i < n_rows; i++)
        for (size_t k = 0; k < n_inner; k++)
            amt_vector_add(product + i * n_columns, b + k * n_columns, a[i * n_inner + k],
                           n_columns);
    return product;
}

/* Turns rows p and q by the angle of this cosine and sine. */
static void turn_rows(double *matrix, size_t n, size_t p, size_t q, double c, double s) {
    double *restrict one = matrix + p * n, *restrict other = matrix + q * n;
    for (size_t i = 0; i < n; i++) {
        const double x = one[i], y = other[i];
        one[i] = c * x - s * y;
        other[i] = s * x + c * y;
    }
}

static void swap_rows(double *matrix, size_t n, size_t p, size_t q) {
    if (p != q)
        turn_rows(matrix, n, p, q, 0, 1); /* which also negates one */
}

/* Gauss-Jordan elimination with row pivoting. */
double *amt_matrix_inverse(const double *matrix, size_t n) {
    double *a = amt_duplicate(matrix, n * n, sizeof *a), *inverse = amt_matrix_identity(n);
    size_t p = 0;
    for (; p < n; p++) {
        size_t pivot = p;
        for (size_t i = p + 1; i < n; i++)
            pivot = fabs(a[i * n + p]) > fabs(a[pivot * n + p]) ? i : pivot;
        if (!(fabs(a[pivot * n + p]) > 1e-100))
            break;
        swap_rows(a, n, p, pivot);
        swap_rows(inverse, n, p, pivot);
        const double scale = 1 / a[p * n + p];
        for (size_t j = 0; j < n; j++) {
            a[p * n + j] *= scale;
            inverse[p * n + j] *= scale;
        }
        for (size_t i = 0; i < n; i++) {
            if (i == p)
                continue;
            amt_vector_add(inverse + i * n, inverse + p * n, -a[i * n + p], n);
            amt_vector_add(a + i * n + p, a + p * n + p, -a[i * n + p], n - p);
        }
    }
    free(a);
    if (p == n)
        return inverse;
    free(inverse);
    return NULL;
}

/* One of Jacobi's rotations, which zeroes a[p][q]; false if that is as good as zero already. */
static bool rotate(double *a, double *vectors, size_t n, size_t p, size_t q) {
    const double pp = a[p * n + p], qq = a[q * n + q], pq = a[p * n + q];
    if (!(fabs(pq) > 1e-11 * (fabs(pp) + fabs(qq))))
        return false;
    const double theta = (qq - pp) / (2 * pq);
    const double t = copysign(1, theta) / (fabs(theta) + sqrt(theta * theta + 1));
    const double c = 1 / sqrt(t * t + 1);
    turn_rows(a, n, p, q, c, t * c);
    turn_rows(vectors, n, p, q, c, t * c);
    a[p * n + p] = pp - t * pq;
    a[q * n + q] = qq + t * pq;
    a[p * n + q] = a[q * n + p] = 0;
    for (size_t i = 0; i < n; i++) {
        a[i * n + p] = a[p * n + i];
        a[i * n + q] = a[q * n + i];
    }
    return true;
}

double *amt_matrix_eigenvectors(double *matrix, size_t n, double *values) {
    enum { MAX_SWEEPS = 50 };
    double *vectors = amt_matrix_identity(n);
    bool turned = true;
    for (int sweep = 0; turned && sweep < MAX_SWEEPS; sweep++) {
        turned = false;
        for (size_t p = 0; p < n; p++)
            for (size_t q = p + 1; q < n; q++)
                turned |= rotate(matrix, vectors, n, p, q);
    }
    for (size_t i = 0; i < n; i++)
        values[i] = matrix[i * n + i];
    for (size_t i = 0; i < n; i++) {
        size_t largest = i;
        for (size_t j = i + 1; j < n; j++)
            largest = values[j] > values[largest] ? j : largest;
        const double value = values[largest];
        values[largest] = values[i];
        values[i] = value;
        swap_rows(vectors, n, i, largest);
    }
    return vectors;
}
