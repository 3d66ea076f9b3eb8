/* With n, x and xx the wanted sums less the unwanted, and D frames of the old Gaussian added:
 *     mean = (x + D m) / (n + D),  variance = (xx + D (v + m m)) / (n + D) - mean mean. */
#include <math.h>

#include "amtrain/base/threads.h"
#include "amtrain/estimate/update.h"

typedef struct {
    amt_mixtures *mixtures;
    const amt_sums *wanted, *unwanted;
    const amt_settings *settings;
} update_job;

static void update_gaussian(const update_job *job, size_t density) {
    const int n_dims = job->mixtures->n_dims;
    float *means = job->mixtures->means.at + density * (size_t)n_dims;
    float *variances = job->mixtures->variances.at + density * (size_t)n_dims;
    double row[AMT_MAX_ROW], rival[AMT_MAX_ROW];
    const double n_unwanted = amt_sums_get(job->unwanted, density, rival),
                 n = amt_sums_get(job->wanted, density, row) - n_unwanted;
    double inertia = job->settings->mmi.damping * n_unwanted + job->settings->mmi.smoothing;
    for (int d = 0; d < n_dims; d++) {
        /* About the old mean, a variance is positive once (xx + D v)(n + D) > x x. Twice that D is
         * safe. */
        const double m = means[d], v = variances[d], x = row[d] - rival[d] - n * m;
        const double xx = row[n_dims + d] - rival[n_dims + d] - m * (2 * x + n * m);
        const double safe = (sqrt((xx - n * v) * (xx - n * v) + 4 * v * x * x) - xx - n * v) / v;
        inertia = AMT_MAX(inertia, safe);
        row[d] = x;
        row[n_dims + d] = xx;
    }
    for (int d = 0; d < n_dims; d++) {
        const double shift = row[d] / (n + inertia);
        const double variance =
            (row[n_dims + d] + inertia * variances[d]) / (n + inertia) - shift * shift;
        means[d] = (float)(means[d] + shift);
        variances[d] = (float)fmax(variance, job->settings->train.variance_floor);
    }
}

static void update_mixture(void *context, size_t mixture) {
    const update_job *job = context;
    for (size_t k = job->mixtures->starts.at[mixture]; k < job->mixtures->starts.at[mixture + 1];
         k++)
        update_gaussian(job, k);
}

void amt_update_discriminative(amt_mixtures *mixtures, const amt_sums *wanted,
                               const amt_sums *unwanted, const amt_settings *settings,
                               int n_threads) {
    amt_parallel_for(n_threads, mixtures->occupancies.n, update_mixture,
                     &(update_job){mixtures, wanted, unwanted, settings});
}
