#include "models.h"

#include <math.h>

#include "amtrain/base/text.h"
#include "suite.h"

amt_phones make_phones(const char *names) {
    amt_phones phones = {0};
    amt_path list = amt_path_format("SIL %s", names);
    char *rest = list.text;
    for (const char *name; (name = amt_text_field(&rest));) {
        ASSERT_OK(amt_phones_add(&phones, name, &test_error));
        phones.is_filler[amt_phones_find(&phones, name)] |= name[0] == '+';
    }
    return phones;
}

void read_dictionary(amt_dictionary *dictionary, const char *words, const char *fillers,
                     const char *phones) {
    amt_problems problems = {0};
    amt_dictionary_read(dictionary, &(amt_dictionary_files){words, fillers, phones, NULL, false},
                        &problems);
    ASSERT_OK(amt_problems_judge(&problems, &test_error));
    amt_dictionary_finish(dictionary);
    amt_problems_free(&problems);
}

void fill_mixtures(amt_mixtures *mixtures, int n_senones, int max_densities, uint64_t *seed) {
    for (int senone = 0; senone < n_senones; senone++) {
        const int n = 1 + senone % max_densities;
        const size_t first = amt_mixtures_add(mixtures, n, 0);
        for (size_t k = first; k < mixtures->weights.n; k++)
            mixtures->weights.at[k] = (float)(1.5 + uniform(seed));
        amt_floor_probabilities(mixtures->weights.at + first, (size_t)n, 0, false);
        for (size_t i = first * (size_t)mixtures->n_dims; i < mixtures->means.n; i++) {
            mixtures->means.at[i] = (float)uniform(seed);
            mixtures->variances.at[i] = (float)(2 + uniform(seed));
        }
    }
}

void make_features(amt_features *features, int n_cepstra, int n_frames, uint64_t *seed) {
    amt_floats cepstra = {0};
    for (int i = 0; i < n_cepstra * n_frames; i++)
        AMT_PUSH(cepstra, (float)uniform(seed));
    const amt_space space = amt_space_raw(AMT_FEAT_DELTAS, n_cepstra);
    amt_features_compute(features, &space, amt_kernel_find(AMT_KERNEL_AUTO), cepstra.at,
                         &(uint32_t){(uint32_t)n_frames}, 1);
    free(cepstra.at);
}

amt_senones make_senones(const amt_model *model, amt_buffer *bytes) {
    bytes->n = 0;
    amt_senones_put(model, 2, bytes);
    amt_reader reader = amt_reader_of(bytes->at, bytes->n);
    return amt_senones_get(&reader);
}

amt_scorer make_scorer(const amt_mixtures *mixtures, amt_buffer *bytes) {
    return make_senones(&(amt_model){.space.n_streams = 1, .mixtures = *mixtures}, bytes)
        .streams[0];
}

double density_likelihood(const amt_mixtures *mixtures, size_t density,
                          const amt_features *features, int frame) {
    double likelihood = mixtures->weights.at[density];
    for (size_t d = 0, at = density * (size_t)mixtures->n_dims; d < (size_t)mixtures->n_dims;
         d++, at++) {
        const double offset = (double)features->columns.at[d * features->stride + (size_t)frame] -
                              mixtures->means.at[at];
        likelihood *= exp(-offset * offset / (2.0 * mixtures->variances.at[at])) /
                      sqrt(2 * M_PI * mixtures->variances.at[at]);
    }
    return likelihood;
}

double senone_likelihood(const amt_mixtures *mixtures, size_t senone, const amt_features *features,
                         int frame) {
    double sum = 0;
    for (size_t k = mixtures->starts.at[senone]; k < mixtures->starts.at[senone + 1]; k++)
        sum += density_likelihood(mixtures, k, features, frame);
    return sum;
}
