#include "amtrain/estimate/update.h"

#include <float.h>

#include "amtrain/base/threads.h"
#include "amtrain/estimate/tied.h"

typedef struct {
    amt_mixtures *mixtures;
    const amt_sums *sums;
    const amt_train_settings *settings;
    double prior[AMT_MAX_DIMS]; /* the mean variance */
} update_job;

/* Threads take a cache line of dimensions each, so that every sum keeps its order. */
enum { PRIOR_DIMS = 8 };

static void find_prior(void *context, size_t part) {
    update_job *job = context;
    const amt_layout *layout = &job->sums->layout;
    const size_t n_dims = (size_t)layout->n_dims, first = part * PRIOR_DIMS,
                 count = AMT_MIN(PRIOR_DIMS, n_dims - first);
    double total = 0, sums[PRIOR_DIMS] = {0};
    for (size_t density = 0; density < job->mixtures->weights.n; density++) {
        const double n = amt_sums_occupancy(job->sums, density);
        if (n < AMT_MIN_OCCUPANCY)
            continue;
        for (size_t d = 0; d < count; d++) {
            const double sum = amt_sums_value(job->sums, density, (int)(first + d));
            sums[d] +=
                amt_sums_value(job->sums, density, (int)(n_dims + first + d)) - sum * sum / n;
        }
        total += n;
    }
    for (size_t d = 0; d < count && total > 0; d++)
        job->prior[first + d] = sums[d] / total;
}

static void update_gaussian(const update_job *job, size_t density, size_t sums_row,
                            double smoothing) {
    const int n_dims = job->mixtures->n_dims;
    float *means = job->mixtures->means.at + density * (size_t)n_dims;
    float *variances = job->mixtures->variances.at + density * (size_t)n_dims;
    double row[AMT_MAX_ROW];
    const double n = amt_sums_get(job->sums, sums_row, row), per_frame = 1 / n,
                 per_smoothed = 1 / (n + smoothing);
    for (int d = 0; d < n_dims; d++) {
        const double mean = row[d] * per_frame;
        const double variance =
            (row[n_dims + d] - row[d] * mean + smoothing * job->prior[d]) * per_smoothed;
        means[d] = (float)mean;
        variances[d] = (float)AMT_MAX(variance, job->settings->variance_floor);
    }
}

static void update_senone(void *context, size_t senone) {
    const update_job *job = context;
    amt_mixtures *mixtures = job->mixtures;
    const size_t first = mixtures->starts.at[senone], end = mixtures->starts.at[senone + 1];
    double total = 0;
    for (size_t density = first; density < end; density++)
        total += amt_sums_occupancy(job->sums, density);
    mixtures->occupancies.at[senone] = (float)total;
    if (total < AMT_MIN_OCCUPANCY)
        return;
    for (size_t density = first; density < end; density++) {
        const double occupancy = amt_sums_occupancy(job->sums, density);
        mixtures->weights.at[density] = (float)occupancy;
        if (occupancy >= AMT_MIN_OCCUPANCY)
            update_gaussian(job, density, density, job->settings->variance_smoothing);
    }
    amt_floor_probabilities(mixtures->weights.at + first, end - first, job->settings->weight_floor,
                            false);
}

static void update_transitions(amt_model *model, const amt_sums *sums, double floor) {
    const size_t width = (size_t)model->tying.n_states + 1;
    for (size_t row = 0; row < model->transitions.n; row += width) {
        float *probabilities = model->transitions.at + row;
        double total = 0;
        for (size_t i = 0; i < width; i++)
            total += amt_sums_transition(sums, row + i);
        if (total < AMT_MIN_OCCUPANCY)
            continue;
        for (size_t i = 0; i < width; i++)
            if (probabilities[i] > 0)
                probabilities[i] = (float)amt_sums_transition(sums, row + i) + FLT_MIN;
        amt_floor_probabilities(probabilities, width, floor, true);
    }
}

void amt_update(amt_model *model, const amt_sums *sums, const amt_train_settings *settings,
                int n_threads) {
    for (int s = 0; s < model->space.n_streams; s++) {
        update_job job = {
            .mixtures = amt_model_stream(model, s), .sums = &sums[s], .settings = settings};
        if (settings->variance_smoothing > 0)
            amt_parallel_for(n_threads,
                             ((size_t)job.mixtures->n_dims + PRIOR_DIMS - 1) / PRIOR_DIMS,
                             find_prior, &job);
        amt_parallel_for(n_threads, job.mixtures->occupancies.n, update_senone, &job);
    }
    if (model->tied.width)
        amt_tied_update_weights(model, sums, settings);
    update_transitions(model, sums, settings->transition_floor);
}

void amt_flat_start(amt_model *model, const amt_sums *sums, const amt_train_settings *settings) {
    const update_job job = {.mixtures = &model->mixtures, .sums = sums, .settings = settings};
    const bool has_quiet = amt_sums_occupancy(sums, AMT_ROW_QUIET) >= 10 * AMT_MIN_OCCUPANCY;
    for (int senone = 0; senone < model->tying.n_senones; senone++) {
        const size_t density = amt_mixtures_add(&model->mixtures, 1, 0);
        const bool is_silence = senone / model->tying.n_states == model->phones.silence;
        model->mixtures.weights.at[density] = 1;
        update_gaussian(&job, density, is_silence && has_quiet ? AMT_ROW_QUIET : AMT_ROW_ALL, 0);
    }
}
