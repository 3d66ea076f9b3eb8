/* The updates that start from an existing model: MLLR, MAP and extended Baum-Welch. */
#include <math.h>

#include "amtrain/estimate/adapt.h"
#include "amtrain/estimate/update.h"
#include "support/models.h"
#include "support/suite.h"

enum { N_DIMS = 3, N_SENONES = 6 };

static amt_model model, prior;
static amt_sums sums, others;
static amt_settings settings;

static void start(void) {
    uint64_t seed = 1;
    const amt_phones phones = make_phones("a");
    amt_settings_init(&settings);
    amt_model_init(&prior, &phones, &settings.model, amt_space_raw(AMT_FEAT_STATIC, N_DIMS));
    fill_mixtures(&prior.mixtures, N_SENONES, 6, &seed);
    amt_model_copy(&model, &prior);
    const size_t size = amt_layouts_for(&prior, (float[]){99, 99, 99}, 1 << 30, &sums.layout);
    others = (amt_sums){sums.layout, amt_alloc(size, sizeof(int64_t))};
    sums.values = amt_alloc(size, sizeof(int64_t));
}

/* As if `n` frames of this mean and variance were heard. */
static void hear(const amt_sums *into, size_t density, double n, const double *mean,
                 double variance) {
    int64_t *row = into->values + amt_layout_row(&into->layout, density);
    for (int i = 0; i <= 2 * N_DIMS; i++)
        row[i] = (int64_t)(n * into->layout.scales[i] *
                           (i < N_DIMS       ? mean[i]
                            : i < 2 * N_DIMS ? mean[i - N_DIMS] * mean[i - N_DIMS] + variance
                                             : 1));
}

static double mapped(size_t density, int d) {
    const float *mean = prior.mixtures.means.at + density * N_DIMS;
    return 1.5 * mean[d] - 0.5 * mean[(d + 1) % N_DIMS] + d;
}

START_TEST(mllr_finds_an_affine_map_and_moves_unheard_densities_too) {
    start();
    for (size_t k = 0; k < prior.mixtures.weights.n; k += 2)
        hear(&sums, k, 1e7, (double[]){mapped(k, 0), mapped(k, 1), mapped(k, 2)}, 1);
    amt_buffer text = {0};
    amt_adapt_mllr(&model, &prior, &sums, AMT_MLLR_FULL, 2, &text);
    for (size_t i = 0; i < model.mixtures.means.n; i++)
        ck_assert_double_eq_tol(model.mixtures.means.at[i], mapped(i / N_DIMS, (int)(i % N_DIMS)),
                                1e-3);
    static const double expected[] = {1,    1, 3,   1.5, -0.5, 0, 0, 1.5, -0.5,
                                      -0.5, 0, 1.5, 0,   1,    2, 1, 1,   1};
    char *rest = (char *)amt_buffer_text(&text);
    for (size_t i = 0; i < AMT_COUNT(expected); i++)
        ck_assert_double_eq_tol(strtod(rest, &rest), expected[i], 1e-3);
    ck_assert_str_eq(rest, "\n");

    amt_adapt_mllr(&model, &prior, &sums, AMT_MLLR_SHIFT, 2, &text);
    const float *moved = model.mixtures.means.at, *old = prior.mixtures.means.at;
    ck_assert_double_gt(moved[2] - old[2], 1);
    for (size_t i = N_DIMS; i < model.mixtures.means.n; i++)
        ck_assert_float_eq_tol(moved[i] - old[i], moved[i % N_DIMS] - old[i % N_DIMS], 1e-5F);
    amt_buffer_free(&text);
}
END_TEST

START_TEST(map_goes_halfway_with_as_many_frames_as_its_inertia) {
    start();
    hear(&sums, 1, 10, (double[]){4, 4, 4}, 1);
    amt_adapt_map(&model, &prior, &sums, 10, &settings.train);
    for (size_t i = 0; i < model.mixtures.means.n; i++)
        ck_assert_float_eq_tol(model.mixtures.means.at[i],
                               i / N_DIMS == 1 ? (prior.mixtures.means.at[i] + 4) / 2
                                               : prior.mixtures.means.at[i],
                               1e-5F);
    ck_assert_float_eq_tol(model.mixtures.variances.at[0], prior.mixtures.variances.at[0], 1e-6F);
    ck_assert_float_gt(model.mixtures.weights.at[1], prior.mixtures.weights.at[1]);
}
END_TEST

START_TEST(extended_baum_welch_moves_away_from_rivals_and_keeps_variances_positive) {
    start();
    hear(&sums, 0, 100, (double[]){2, 2, 2}, 1);
    hear(&others, 0, 30, (double[]){-3, -3, -3}, 1);
    hear(&others, 1, 1000, (double[]){30, 30, 30}, 1);
    amt_update_discriminative(&model.mixtures, &sums, &others, &settings, 2);
    const double inertia = settings.mmi.damping * 30 + settings.mmi.smoothing;
    const float *means = prior.mixtures.means.at, *variances = prior.mixtures.variances.at;
    ck_assert_double_gt(model.mixtures.means.at[0], means[0]);
    ck_assert_double_lt(model.mixtures.means.at[0],
                        (290 + inertia * means[0]) / (70 + inertia) + 1e-5);
    for (int i = N_DIMS; i < 2 * N_DIMS; i++) {
        ck_assert_float_lt(model.mixtures.means.at[i], means[i]);
        ck_assert_float_gt(model.mixtures.variances.at[i], variances[i] / 4);
        ck_assert_float_eq(model.mixtures.means.at[i + N_DIMS], means[i + N_DIMS]);
    }
}
END_TEST

TESTS(mllr_finds_an_affine_map_and_moves_unheard_densities_too,
      map_goes_halfway_with_as_many_frames_as_its_inertia,
      extended_baum_welch_moves_away_from_rivals_and_keeps_variances_positive)
