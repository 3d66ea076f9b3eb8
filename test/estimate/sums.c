#include <math.h>

#include "amtrain/estimate/accumulator.h"
#include "amtrain/estimate/update.h"
#include "support/models.h"
#include "support/suite.h"

enum { N_CEPSTRA = 2, N_DIMS = 3 * N_CEPSTRA, N_FRAMES = 333, N_SENONES = 6 };

static const float bounds[N_DIMS] = {1, 1, 2, 2, 4, 4};
static const amt_train_settings plain = {.variance_floor = 1e-4,
                                         .weight_floor = 1e-5,
                                         .transition_floor = 1e-4,
                                         .frames_per_density = 10};

static amt_model model;
static amt_features features;
static amt_sums sums;

static float posterior_of(int senone, int frame) {
    return senone == N_SENONES - 1 ? 0 : (float)((frame * 7 + senone) % 5) / 10;
}

/* The last senone gets no frames. */
static void accumulate(uint64_t frames_in_corpus) {
    uint64_t seed = 1;
    const amt_phones phones = make_phones("a");
    amt_model_init(&model, &phones, &(amt_model_settings){.states = 3},
                   amt_space_raw(AMT_FEAT_DELTAS, N_CEPSTRA));
    fill_mixtures(&model.mixtures, N_SENONES, 4, &seed);
    make_features(&features, N_CEPSTRA, N_FRAMES, &seed);
    sums.layout = amt_layout_of(N_DIMS, bounds, frames_in_corpus, model.transitions.n);
    sums.values =
        amt_alloc(amt_layout_row(&sums.layout, model.mixtures.weights.n), sizeof(int64_t));
    amt_buffer bytes = {0};
    const amt_scorer scorer = make_scorer(&model.mixtures, &bytes);
    amt_accumulator accumulator;
    amt_accumulator_init(&accumulator, &sums.layout, N_SENONES, amt_kernel_find(AMT_KERNEL_AUTO),
                         &scorer);
    for (int i = 0; i < 2 * N_SENONES * N_FRAMES; i++) /* each in two halves, as from two states */
        amt_accumulator_note(&accumulator, i % N_SENONES, i / (2 * N_SENONES),
                             posterior_of(i % N_SENONES, i / (2 * N_SENONES)) / 2);
    amt_accumulator_flush(&accumulator, &features, 1e-12F, &(amt_tally){sums.values, NULL});
    amt_accumulator_free(&accumulator);
    amt_buffer_free(&bytes);
}

static void reference_row(int senone, size_t density, double row[2 * N_DIMS + 1]) {
    for (int t = 0; t < N_FRAMES; t++) {
        const double weight = posterior_of(senone, t) *
                              density_likelihood(&model.mixtures, density, &features, t) /
                              senone_likelihood(&model.mixtures, senone, &features, t);
        for (int d = 0; d < N_DIMS; d++) {
            const double x = features.columns.at[d * features.stride + t];
            row[d] += weight * x;
            row[N_DIMS + d] += weight * x * x;
        }
        row[2 * N_DIMS] += weight;
    }
}

START_TEST(sums_match_doubles_even_at_the_scale_of_ten_thousand_hours) {
    accumulate(UINT64_C(3600000000));
    for (int senone = 0; senone < N_SENONES; senone++) {
        for (size_t k = model.mixtures.starts.at[senone]; k < model.mixtures.starts.at[senone + 1];
             k++) {
            double row[AMT_MAX_ROW], expected[2 * N_DIMS + 1] = {0};
            amt_sums_get(&sums, k, row);
            reference_row(senone, k, expected);
            for (int i = 0; i <= 2 * N_DIMS; i++)
                ck_assert_double_eq_tol(row[i], expected[i], 1e-4);
        }
    }
}
END_TEST

START_TEST(no_corpus_within_its_bounds_can_overflow) {
    for (uint64_t frames = 1; frames < UINT64_C(1) << 40; frames *= 7) {
        const float bound = (float)(frames % 40000 + 1);
        const amt_layout layout = amt_layout_of(1, &bound, frames, 0);
        const double largest[] = {bound, (double)bound * bound, 1};
        for (int i = 0; i < 3; i++) {
            ck_assert_double_lt((double)frames * largest[i] * layout.scales[i], 0x1p62);
            ck_assert_double_lt(AMT_LANES * largest[i] * layout.scales[i], 0x1p51);
        }
    }
}
END_TEST

START_TEST(the_update_is_the_weighted_mean_and_variance) {
    accumulate(N_FRAMES);
    const size_t density = model.mixtures.starts.at[3] + 1,
                 idle = model.mixtures.starts.at[N_SENONES - 1];
    const float idle_mean = model.mixtures.means.at[idle * N_DIMS];
    double row[2 * N_DIMS + 1] = {0};
    reference_row(3, density, row);
    amt_update(&model, &sums, &plain, 2);
    const double n = row[2 * N_DIMS];
    ck_assert_double_eq_tol(model.mixtures.weights.at[density],
                            n / model.mixtures.occupancies.at[3], 1e-5);
    for (int d = 0; d < N_DIMS; d++) {
        ck_assert_double_eq_tol(model.mixtures.means.at[density * N_DIMS + d], row[d] / n, 1e-5);
        ck_assert_double_eq_tol(model.mixtures.variances.at[density * N_DIMS + d],
                                row[N_DIMS + d] / n - pow(row[d] / n, 2), 1e-5);
    }
    ck_assert_float_eq(model.mixtures.means.at[idle * N_DIMS], idle_mean);
    ASSERT_OK(amt_model_check(&model, &test_error));
}
END_TEST

START_TEST(splitting_takes_the_heaviest_and_needs_frames) {
    accumulate(N_FRAMES);
    amt_mixtures *mixtures = &model.mixtures;
    const float occupancies[N_SENONES] = {1000, 1000, 1000, 1000, 19, 30},
                weights[] = {0.2F, 0.5F, 0.3F};
    for (int i = 0; i < N_SENONES; i++)
        mixtures->occupancies.at[i] = occupancies[i];
    for (size_t k = 0; k < 3; k++)
        mixtures->weights.at[mixtures->starts.at[2] + k] = weights[k];
    const float mean = mixtures->means.at[(mixtures->starts.at[2] + 1) * N_DIMS];
    amt_split(mixtures, 1, 5, &plain, NULL);
    const int sizes[N_SENONES] = {2, 4, 5, 5, 1, 3};
    for (int i = 0; i < N_SENONES; i++)
        ck_assert_int_eq(amt_mixture_size(mixtures, i), sizes[i]);
    const size_t first = mixtures->starts.at[2];
    const float expected[] = {0.2F, 0.25F, 0.15F, 0.25F, 0.15F};
    for (size_t k = 0; k < 5; k++)
        ck_assert_float_eq(mixtures->weights.at[first + k], expected[k]);
    const float up = mixtures->means.at[(first + 1) * N_DIMS],
                down = mixtures->means.at[(first + 3) * N_DIMS];
    ck_assert_float_gt(up, down);
    ck_assert_float_eq_tol((up + down) / 2, mean, 1e-6F);
}
END_TEST

TESTS(sums_match_doubles_even_at_the_scale_of_ten_thousand_hours,
      no_corpus_within_its_bounds_can_overflow, the_update_is_the_weighted_mean_and_variance,
      splitting_takes_the_heaviest_and_needs_frames)
