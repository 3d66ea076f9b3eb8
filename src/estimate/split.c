#include <math.h>

#include "amtrain/estimate/update.h"

/* How far the halves move apart, each way, in standard deviations. */
#define SPLIT_OFFSET 0.2F

static void halve(amt_mixtures *mixtures, size_t density, size_t twin) {
    const size_t n_dims = (size_t)mixtures->n_dims;
    mixtures->weights.at[density] /= 2;
    amt_mixtures_copy_density(mixtures, twin, mixtures, density);
    for (size_t d = 0; d < n_dims; d++) {
        const float offset = SPLIT_OFFSET * sqrtf(mixtures->variances.at[density * n_dims + d]);
        mixtures->means.at[density * n_dims + d] += offset;
        mixtures->means.at[twin * n_dims + d] -= offset;
    }
}

static void split_senone(amt_mixtures *to, const amt_mixtures *from, size_t senone, int wanted,
                         amt_indexes *parents) {
    const int n = amt_mixture_size(from, senone), size = AMT_MAX(n, AMT_MIN(wanted, 2 * n));
    const size_t first = amt_mixtures_add_copy(to, from, senone, size);
    bool was_split[AMT_MAX_DENSITIES] = {false};
    for (int k = 0; parents && k < n; k++)
        AMT_PUSH(*parents, (uint32_t)k);
    for (int twin = n; twin < size; twin++) {
        int heaviest = -1;
        for (int k = 0; k < n; k++)
            if (!was_split[k] &&
                (heaviest < 0 || to->weights.at[first + k] > to->weights.at[first + heaviest]))
                heaviest = k;
        was_split[heaviest] = true;
        if (parents)
            AMT_PUSH(*parents, (uint32_t)heaviest);
        halve(to, first + heaviest, first + twin);
    }
}

void amt_split(amt_mixtures *mixtures, int least, int width, const amt_train_settings *settings,
               amt_indexes *parents) {
    amt_mixtures wider;
    amt_mixtures_init(&wider, mixtures->n_dims);
    for (size_t senone = 0; senone < mixtures->occupancies.n; senone++) {
        const int wanted =
            (int)fmin(mixtures->occupancies.at[senone] / settings->frames_per_density, width);
        split_senone(&wider, mixtures, senone, AMT_MAX(wanted, least), parents);
    }
    amt_mixtures_free(mixtures);
    *mixtures = wider;
}
