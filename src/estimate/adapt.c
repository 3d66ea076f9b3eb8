#include "amtrain/estimate/adapt.h"

#include <math.h>
#include <string.h>

#include "amtrain/base/matrix.h"
#include "amtrain/base/threads.h"
#include "amtrain/estimate/tied.h"

/* The regression also sees this many frames that sit on the old means, spread over all densities.
 * They hold it still in any direction that the speech says nothing of. A few seconds show their own
 * words as much as their speaker's voice, so a shift is held harder. */
enum { ANCHOR_FRAMES = 500, SHIFT_ANCHOR_FRAMES = 5000 };

/* These need more frames than a mean does. */
#define VARIANCE_INERTIA 3
#define TRANSITION_INERTIA 25

enum { SHIFT_FRAMES = 50, DIAGONAL_FRAMES = 1000, FULL_FRAMES = 2000, FULL_FRAMES_PER_DIM = 75 };

double amt_speech_frames(const amt_model *model, const amt_sums *sums) {
    double frames = 0;
    for (size_t i = 0; i < model->transitions.n; i++)
        frames += model->phones.is_filler[i / amt_transitions_per_phone(model->tying.n_states)]
                      ? 0
                      : amt_sums_transition(sums, i);
    return frames;
}

amt_mllr_form amt_mllr_form_for(const amt_model *model, double frames) {
    int widest = 0;
    for (int s = 0; s < model->space.n_streams; s++)
        widest = AMT_MAX(widest, amt_model_stream(model, s)->n_dims);
    return frames < SHIFT_FRAMES                                         ? AMT_MLLR_NONE
           : frames < DIAGONAL_FRAMES                                    ? AMT_MLLR_SHIFT
           : frames < AMT_MAX(FULL_FRAMES, FULL_FRAMES_PER_DIM * widest) ? AMT_MLLR_DIAGONAL
                                                                         : AMT_MLLR_FULL;
}

typedef struct {
    const amt_mixtures *prior;
    const amt_sums *sums;
    amt_mllr_form form;
    double *rows; /* [dim][n_dims + 1]: the matrix's row and then the shift, less the identity's */
} regression;

/* Some models have densities that collapsed onto a few frames. They must not outweigh all others.
 */
static double least_variance(const amt_mixtures *mixtures, size_t dim) {
    double sum = 0, n = 1e-9;
    for (size_t k = 0; k < mixtures->weights.n; k++) {
        sum += amt_density_is_padding(mixtures, k)
                   ? 0
                   : mixtures->variances.at[k * (size_t)mixtures->n_dims + dim];
        n += !amt_density_is_padding(mixtures, k);
    }
    return 0.05 * sum / n;
}

/* Weighted least squares of one dimension's change on `n` of the old mean's dimensions and a one.
 */
static void fit_row(void *context, size_t dim) {
    const regression *job = context;
    const amt_mixtures *prior = job->prior;
    const size_t n_dims = (size_t)prior->n_dims, first = job->form == AMT_MLLR_FULL ? 0 : dim;
    const size_t n = job->form == AMT_MLLR_FULL ? n_dims : job->form == AMT_MLLR_DIAGONAL,
                 size = n + 1;
    const double least = least_variance(prior, dim),
                 anchor = job->form == AMT_MLLR_SHIFT ? SHIFT_ANCHOR_FRAMES : ANCHOR_FRAMES;
    double *products = amt_alloc(size * size, sizeof *products), targets[AMT_MAX_DIMS + 1] = {0},
           inputs[AMT_MAX_DIMS + 1];
    for (size_t k = 0; k < prior->weights.n; k++) {
        const float *mean = prior->means.at + k * n_dims;
        const double frames = amt_sums_occupancy(job->sums, k),
                     precision = 1 / fmax(prior->variances.at[k * n_dims + dim], least);
        for (size_t i = 0; i < n; i++)
            inputs[i] = mean[first + i];
        inputs[n] = 1;
        amt_vector_add(targets, inputs,
                       precision * (amt_sums_value(job->sums, k, (int)dim) - frames * mean[dim]),
                       size);
        for (size_t i = 0; i < size; i++)
            amt_vector_add(products + i * size, inputs,
                           precision * (frames + anchor / (double)prior->weights.n) * inputs[i],
                           size);
    }
    for (size_t i = 0; i < size; i++)
        products[i * size + i] *= 1 + 1e-6;
    double *inverse = amt_matrix_inverse(products, size), *row = job->rows + dim * (n_dims + 1);
    for (size_t i = 0; inverse && i < size; i++)
        row[i < n ? first + i : n_dims] = amt_vector_dot(inverse + i * size, targets, size);
    free(products);
    free(inverse);
}

/* The stream's size, the matrix, the shift, and factors for the variances. */
static void put_map(const double *rows, size_t n_dims, amt_buffer *text) {
    amt_put_format(text, "%zu\n", n_dims);
    for (size_t i = 0; i < n_dims + 2; i++)
        for (size_t j = 0; j < n_dims; j++)
            amt_put_format(text, "%.8g%c",
                           i < n_dims    ? rows[i * (n_dims + 1) + j]
                           : i == n_dims ? rows[j * (n_dims + 1) + n_dims]
                                         : 1,
                           j + 1 < n_dims ? ' ' : '\n');
}

void amt_adapt_mllr(amt_model *model, const amt_model *prior, const amt_sums *sums,
                    amt_mllr_form form, int n_threads, amt_buffer *text) {
    text->n = 0;
    amt_put_format(text, "1\n%d\n", model->space.n_streams);
    for (int s = 0; s < model->space.n_streams; s++) {
        const amt_mixtures *old = amt_model_stream(prior, s);
        const size_t n_dims = (size_t)old->n_dims;
        regression job = {old, &sums[s], form, amt_alloc(n_dims * (n_dims + 1), sizeof(double))};
        amt_parallel_for(n_threads, form == AMT_MLLR_NONE ? 0 : n_dims, fit_row, &job);
        for (size_t d = 0; d < n_dims; d++)
            job.rows[d * (n_dims + 1) + d] += 1;
        for (size_t i = 0; i < old->means.n; i++) {
            const double *row = job.rows + i % n_dims * (n_dims + 1);
            double mean = row[n_dims];
            for (size_t d = 0; d < n_dims; d++)
                mean += row[d] * old->means.at[i - i % n_dims + d];
            amt_model_stream(model, s)->means.at[i] = (float)mean;
        }
        put_map(job.rows, n_dims, text);
        free(job.rows);
    }
}

static void map_gaussians(amt_mixtures *mixtures, const amt_mixtures *prior, const amt_sums *sums,
                          double inertia, double floor) {
    const size_t n_dims = (size_t)prior->n_dims;
    for (size_t k = 0; k < prior->weights.n; k++) {
        double row[AMT_MAX_ROW];
        const double n = amt_sums_get(sums, k, row), weight = VARIANCE_INERTIA * inertia;
        for (size_t d = 0, at = k * n_dims; d < n_dims; d++, at++) {
            const double old = prior->means.at[at], mean = (row[d] + inertia * old) / (n + inertia);
            const double squares = row[n_dims + d] - 2 * mean * row[d] + n * mean * mean +
                                   inertia * (mean - old) * (mean - old);
            mixtures->means.at[at] = (float)mean;
            mixtures->variances.at[at] =
                (float)fmax((squares + weight * prior->variances.at[at]) / (n + weight), floor);
        }
    }
}

static void map_weights(float *weights, const float *prior, const double *counts, size_t n,
                        double inertia) {
    for (size_t k = 0; k < n; k++)
        weights[k] = (float)(counts[k] + inertia * sqrt((double)n) * prior[k]);
    amt_floor_probabilities(weights, n, AMT_LEAST_TIED_WEIGHT, false);
}

static void map_transitions(amt_model *model, const amt_model *prior, const amt_sums *sums,
                            double inertia, double floor) {
    const size_t width = (size_t)model->tying.n_states + 1;
    for (size_t i = 0; i < model->transitions.n; i++) {
        model->transitions.at[i] =
            (float)(amt_sums_transition(sums, i) + inertia * prior->transitions.at[i]) *
            (float)(prior->transitions.at[i] > 0);
        if (i % width == width - 1)
            amt_floor_probabilities(model->transitions.at + i + 1 - width, width, floor, true);
    }
}

void amt_adapt_map(amt_model *model, const amt_model *prior, const amt_sums *sums, double inertia,
                   const amt_train_settings *floors) {
    for (int s = 0; s < model->space.n_streams; s++)
        map_gaussians(amt_model_stream(model, s), amt_model_stream(prior, s), &sums[s], inertia,
                      floors->variance_floor);

    const amt_floats *old = model->tied.width ? &prior->tied.weights : &prior->mixtures.weights;
    float *weights = model->tied.width ? model->tied.weights.at : model->mixtures.weights.at;
    double *counts =
        model->tied.width ? amt_tied_counts(model, sums) : amt_alloc(old->n, sizeof *counts);
    for (size_t k = 0; k < model->mixtures.weights.n; k++)
        counts[k] = amt_sums_occupancy(sums, k);
    for (size_t at = 0, i = 0, n = 0; at < old->n; at += n, i++) {
        n = (size_t)(model->tied.width ? model->tied.width : amt_mixture_size(&model->mixtures, i));
        map_weights(weights + at, old->at + at, counts + at, n, inertia);
    }
    free(counts);
    map_transitions(model, prior, sums, TRANSITION_INERTIA * inertia, floors->transition_floor);
}
