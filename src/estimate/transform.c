#include "amtrain/estimate/transform.h"

#include <math.h>
#include <string.h>

#include "amtrain/base/matrix.h"
#include "amtrain/base/threads.h"
#include "amtrain/estimate/update.h"

/* Directions with less than this share of the largest variance hold only rounding noise. */
#define LEAST_VARIANCE_SHARE 1e-6

enum { MLLT_UPDATES = 12, MLLT_SWEEPS = 8, SENONE_BLOCK = 8 };

/* The senones that speech is scored with: not fillers', nor CI ones that have triphones. */
static bool *find_classes(const amt_model *model, const uint32_t *roots) {
    bool *is_class = amt_alloc((size_t)model->tying.n_senones, sizeof *is_class);
    for (uint32_t senone = 0; senone < (uint32_t)model->tying.n_senones; senone++) {
        is_class[roots[senone]] = false;
        is_class[senone] =
            !model->phones.is_filler[roots[senone] / (uint32_t)model->tying.n_states];
    }
    return is_class;
}

static void add_outer(double *matrix, const double *vector, double weight, size_t n) {
    for (size_t i = 0; i < n; i++)
        amt_vector_add(matrix + i * n, vector, weight * vector[i], n);
}

/* a m a', for a[n_rows][n] and a symmetric m[n][n]. */
static double *sandwich(const double *a, const double *m, size_t n_rows, size_t n) {
    double *half = amt_matrix_product(a, m, n_rows, n, n),
           *whole = amt_alloc(n_rows * n_rows, sizeof *whole);
    for (size_t i = 0; i < n_rows; i++)
        for (size_t j = 0; j <= i; j++)
            whole[i * n_rows + j] = whole[j * n_rows + i] =
                amt_vector_dot(half + i * n, a + j * n, n);
    free(half);
    return whole;
}

/* Gives each senone one Gaussian of unit variance, about its mean under `matrix`. One that was not
 * heard takes its CI senone's. */
static void move_senones(amt_model *model, const amt_scatter *scatter, const uint32_t *roots,
                         const double *matrix, size_t n_dims) {
    const size_t n = scatter->layout.n_dims;
    amt_mixtures_free(&model->mixtures);
    amt_mixtures_init(&model->mixtures, (int)n_dims);
    for (size_t senone = 0; senone < scatter->layout.n_senones; senone++) {
        double mean[AMT_MAX_RAW_DIMS];
        amt_mixtures_add(&model->mixtures, 1, (float)amt_scatter_mean(scatter, senone, mean));
        if (model->mixtures.occupancies.at[senone] < AMT_MIN_OCCUPANCY)
            amt_scatter_mean(scatter, roots[senone], mean);
        model->mixtures.weights.at[senone] = 1;
        for (size_t d = 0; d < n_dims; d++) {
            model->mixtures.means.at[senone * n_dims + d] =
                (float)amt_vector_dot(matrix + d * n, mean, n);
            model->mixtures.variances.at[senone * n_dims + d] = 1;
        }
    }
}

/* The covariances within the classes and between them. */
static void find_spreads(const amt_scatter *scatter, const bool *is_class, double *within,
                         double *between) {
    const size_t n = scatter->layout.n_dims;
    double mean[AMT_MAX_RAW_DIMS], sum[AMT_MAX_RAW_DIMS] = {0}, total = 1e-9;
    for (size_t senone = 0; senone < scatter->layout.n_senones; senone++) {
        const double frames = amt_scatter_mean(scatter, senone, mean) * is_class[senone];
        add_outer(between, mean, frames, n);
        amt_vector_add(sum, mean, frames, n);
        total += frames;
    }
    amt_scatter_products(scatter, 0, within);
    amt_vector_add(within, between, -1, n * n);
    add_outer(between, sum, -1 / total, n);
    for (size_t i = 0; i < n * n; i++) {
        within[i] /= total;
        between[i] /= total;
    }
}

void amt_lda(amt_model *model, amt_scatter *scatter, amt_space raw, int n_dims) {
    const size_t n = scatter->layout.n_dims;
    uint32_t *roots = amt_model_roots(model);
    bool *is_class = find_classes(model, roots);
    double *within = amt_alloc(2 * n * n, sizeof *within), *between = within + n * n,
           values[AMT_MAX_RAW_DIMS];
    find_spreads(scatter, is_class, within, between);
    double *whitening = amt_matrix_eigenvectors(within, n, values);
    for (size_t i = 0; i < n * n; i++)
        whitening[i] /= sqrt(fmax(values[i / n], fmax(LEAST_VARIANCE_SHARE * values[0], 1e-6)));
    double *white_between = sandwich(whitening, between, n, n);
    double *directions = amt_matrix_eigenvectors(white_between, n, values);
    double *matrix = amt_matrix_product(directions, whitening, (size_t)n_dims, n, n);

    amt_space_free(&model->space);
    model->space = raw;
    amt_space_set_transform(&model->space, matrix, n_dims);
    amt_scatter_add_to_roots(scatter, roots);
    move_senones(model, scatter, roots, matrix, (size_t)n_dims);
    void *blocks[] = {roots, is_class, within, whitening, white_between, directions, matrix};
    for (size_t i = 0; i < AMT_COUNT(blocks); i++)
        free(blocks[i]);
}

/* Gales's semi-tied covariances. With W a senone's covariance and v its variance along row i of the
 * matrix, G_i is the mean over frames of W / v, and the best row i is its cofactors times 1 / G_i.
 */
typedef struct {
    size_t n, n_senones, n_parts;
    double *covariances; /* [senone][n][n] */
    double *shares;      /* [senone]: of the classes' frames */
    double *matrix;
    double *variances;              /* [row][senone] */
    double *inverses[AMT_MAX_DIMS]; /* of each G */
} mllt;

/* Smoothed with the unit matrix's multiple that the classes have in the mean, or more if few
 * frames. */
static void find_covariances(mllt *self, const amt_scatter *scatter, const bool *is_class,
                             double smoothing) {
    const size_t n = self->n;
    double *pool = amt_alloc(n * n, sizeof *pool),
           *frames = amt_alloc(self->n_senones, sizeof *frames), total = 1e-9;
    for (size_t senone = 0; senone < self->n_senones; senone++) {
        double mean[AMT_MAX_DIMS], *own = self->covariances + senone * n * n;
        frames[senone] = amt_scatter_mean(scatter, senone, mean);
        amt_scatter_products(scatter, senone, own);
        add_outer(own, mean, -frames[senone], n);
        amt_vector_add(pool, own, is_class[senone], n * n);
        total += frames[senone] * is_class[senone];
    }
    for (size_t d = 0; d < n; d++)
        pool[d * n + d] += 1e-4 * total;
    for (size_t senone = 0; senone < self->n_senones; senone++) {
        double *own = self->covariances + senone * n * n;
        for (size_t i = 0; i < n * n; i++)
            own[i] = (own[i] + smoothing / total * pool[i]) / (frames[senone] + smoothing);
        self->shares[senone] = is_class[senone] * frames[senone] / total;
    }
    free(pool);
    free(frames);
}

/* Adds some senones' terms to a row's G. */
static void weigh_senones(mllt *self, size_t row, size_t first, size_t count, double *g) {
    const size_t n = self->n;
    const double *direction = self->matrix + row * n,
                 *covariances = self->covariances + first * n * n;
    double weights[SENONE_BLOCK];
    for (size_t i = 0; i < count; i++) {
        double image[AMT_MAX_DIMS + AMT_COMBINE_SLACK];
        memset(image, 0, (n + AMT_COMBINE_SLACK) * sizeof *image);
        amt_vector_combine(image, covariances + i * n * n, direction, n, n);
        const double variance = self->variances[row * self->n_senones + first + i] =
            amt_vector_dot(image, direction, n);
        weights[i] = self->shares[first + i] / variance;
    }
    amt_vector_combine(g, covariances, weights, count, n * n);
}

/* A thread takes all its rows through a block of senones while that is in the cache. */
static void measure_rows(void *context, size_t part) {
    mllt *self = context;
    const size_t n = self->n, size = n * n + AMT_COMBINE_SLACK, first = part * n / self->n_parts,
                 end = (part + 1) * n / self->n_parts;
    double *g = amt_alloc((end - first) * size, sizeof *g);
    for (size_t senone = 0; senone < self->n_senones; senone += SENONE_BLOCK)
        for (size_t row = first; row < end; row++)
            weigh_senones(self, row, senone, AMT_MIN(SENONE_BLOCK, self->n_senones - senone),
                          g + (row - first) * size);
    for (size_t row = first; row < end; row++) {
        free(self->inverses[row]);
        self->inverses[row] = amt_matrix_inverse(g + (row - first) * size, n);
    }
    free(g);
}

/* Replaces each row in turn, and keeps the inverse in step by the Sherman-Morrison formula. */
static void improve_rows(mllt *self) {
    const size_t n = self->n;
    double *inverse = amt_matrix_inverse(self->matrix, n);
    for (size_t step = 0; inverse && step < MLLT_SWEEPS * n && self->inverses[step % n]; step++) {
        const size_t i = step % n;
        double cofactors[AMT_MAX_DIMS], image[AMT_MAX_DIMS] = {0}, *row = self->matrix + i * n;
        for (size_t d = 0; d < n; d++)
            cofactors[d] = inverse[d * n + i];
        for (size_t d = 0; d < n; d++)
            row[d] = amt_vector_dot(self->inverses[i] + d * n, cofactors, n);
        const double length = sqrt(amt_vector_dot(row, cofactors, n));
        for (size_t d = 0; d < n; d++)
            amt_vector_add(image, inverse + d * n, row[d] /= length, n);
        image[i] -= 1;
        for (size_t d = 0; d < n; d++)
            amt_vector_add(inverse + d * n, image, -cofactors[d] / length, n);
    }
    free(inverse);
}

static void normalise_rows(mllt *self) {
    for (size_t row = 0; row < self->n; row++) {
        double *variances = self->variances + row * self->n_senones;
        const double mean = amt_vector_dot(variances, self->shares, self->n_senones);
        for (size_t senone = 0; mean > 0 && senone < self->n_senones; senone++)
            variances[senone] /= mean;
        for (size_t d = 0; mean > 0 && d < self->n; d++)
            self->matrix[row * self->n + d] /= sqrt(mean);
    }
}

static void compose(amt_space *space, const double *matrix) {
    const size_t n = (size_t)space->n_dims, n_raw = (size_t)amt_space_raw_dims(space);
    double *before = amt_alloc(n * n_raw, sizeof *before);
    for (size_t i = 0; i < n * n_raw; i++)
        before[i] = space->transform.n
                        ? space->transform.at[space->order[i / n_raw] * n_raw + i % n_raw]
                        : (float)(space->order[i / n_raw] == i % n_raw);
    double *both = amt_matrix_product(matrix, before, n, n, n_raw);
    amt_space_set_transform(space, both, (int)n);
    free(before);
    free(both);
}

void amt_mllt(amt_model *model, amt_scatter *scatter, const amt_train_settings *settings,
              int n_threads) {
    const size_t n = scatter->layout.n_dims, n_senones = scatter->layout.n_senones;
    uint32_t *roots = amt_model_roots(model);
    bool *is_class = find_classes(model, roots);
    amt_scatter_add_to_roots(scatter, roots);
    mllt self = {n,
                 n_senones,
                 AMT_MIN((size_t)n_threads, n),
                 amt_alloc(n_senones * n * n + AMT_COMBINE_SLACK, sizeof(double)),
                 amt_alloc(n_senones, sizeof(double)),
                 amt_matrix_identity(n),
                 amt_alloc(n * n_senones, sizeof(double)),
                 {0}};
    find_covariances(&self, scatter, is_class,
                     fmax(settings->variance_smoothing, AMT_MIN_OCCUPANCY));
    for (int update = 0; update <= MLLT_UPDATES; update++) {
        if (update)
            improve_rows(&self);
        amt_parallel_for(n_threads, self.n_parts, measure_rows, &self);
    }
    normalise_rows(&self);
    compose(&model->space, self.matrix);
    move_senones(model, scatter, roots, self.matrix, n);
    for (size_t i = 0; i < n_senones * n; i++)
        model->mixtures.variances.at[i] =
            (float)fmax(self.variances[i % n * n_senones + i / n], settings->variance_floor);
    for (size_t row = 0; row < n; row++)
        free(self.inverses[row]);
    void *blocks[] = {roots, is_class, self.covariances, self.shares, self.matrix, self.variances};
    for (size_t i = 0; i < AMT_COUNT(blocks); i++)
        free(blocks[i]);
}
