#include "amtrain/estimate/tied.h"

#include <math.h>

#include "amtrain/estimate/collector.h"
#include "amtrain/model/sphinx.h"
#include "support/models.h"
#include "support/suite.h"

enum { N_CEPSTRA = 2, N_STREAMS = 3, N_SENONES = 9, WIDTH = 11, N_FRAMES = 37 };

static amt_dictionary dictionary;
static amt_settings settings;
static amt_model model;
static amt_features features;

static void make_model(int type) {
    uint64_t seed = 1;
    write_text("words", "AB a b\n");
    read_dictionary(&dictionary, "words", "", "");
    amt_settings_init(&settings);
    settings.frontend.ncep = N_CEPSTRA;
    settings.model.type = type;
    amt_model_init(&model, &dictionary.phones, &settings.model,
                   amt_space_raw(AMT_FEAT_DELTAS, N_CEPSTRA));
    fill_mixtures(&model.mixtures, N_SENONES, 9, &seed);
    for (int senone = 0; senone < N_SENONES; senone++)
        model.mixtures.occupancies.at[senone] = 1000;
    ASSERT_OK(amt_tied_start(&model, 6, &settings, 2, &test_error));
    amt_tied_split(&model, WIDTH, &settings.train);
    for (int s = 0; s < N_STREAMS; s++)
        AMT_EACH (float, mean, model.tied.codebooks[s].means)
            *mean += (float)(3 * uniform(&seed));
    ASSERT_OK(amt_model_check(&model, &test_error));
    make_features(&features, N_CEPSTRA, N_FRAMES, &seed);
}

/* Each density's weighted likelihood, or 0 if it is not among the best four. Returns their sum. */
static double best_four(int senone, int stream, int frame, double shares[WIDTH]) {
    const amt_mixtures *codebooks = &model.tied.codebooks[stream];
    const amt_features own = amt_features_stream(&features, stream * N_CEPSTRA, N_CEPSTRA);
    const size_t first = codebooks->starts.at[model.tied.codebook_of.at[senone]];
    double plain[WIDTH], sum = 0;
    for (int k = 0; k < WIDTH; k++)
        plain[k] = density_likelihood(codebooks, first + k, &own, frame) /
                   codebooks->weights.at[first + k];
    for (int k = 0; k < WIDTH; k++) {
        int n_better = 0;
        for (int other = 0; other < WIDTH; other++)
            n_better += plain[other] > plain[k];
        sum += shares[k] =
            n_better < AMT_TOP_N ? plain[k] * amt_tied_weights(&model, senone, stream)[k] : 0;
    }
    return sum;
}

static void assert_counts(const amt_sums *sums, int senone) {
    for (int i = 0; i < N_STREAMS * WIDTH; i++) {
        const int s = i / WIDTH, k = i % WIDTH;
        double count = 0, first_sum = 0, shares[WIDTH];
        for (int t = 0; t < N_FRAMES; t++) {
            const double total = best_four(senone, s, t, shares);
            count += shares[k] / total / 2;
            first_sum += shares[k] / total / 2 *
                         features.columns.at[(size_t)s * N_CEPSTRA * features.stride + t];
        }
        const size_t row = model.tied.codebooks[s].starts.at[model.tied.codebook_of.at[senone]] + k;
        ck_assert_double_eq_tol(
            amt_sums_transition(sums, model.transitions.n + (size_t)senone * N_STREAMS * WIDTH + i),
            count, 2e-3);
        ck_assert_double_eq_tol(amt_sums_occupancy(&sums[s], row), count, 2e-3);
        ck_assert_double_eq_tol(amt_sums_value(&sums[s], row, 0), first_sum, 2e-3);
    }
}

static void assert_scores_and_sums(void) {
    enum { SENONE = 7 };
    amt_buffer bytes = {0};
    amt_emissions emissions;
    amt_emissions_init(&emissions, make_senones(&model, &bytes), amt_kernel_find(AMT_KERNEL_AUTO));
    amt_emissions_load(&emissions, &features);
    amt_emissions_start(&emissions, 1);
    amt_layout layouts[AMT_MAX_STREAMS];
    int64_t *values =
        amt_alloc(amt_layouts_for(&model, (float[]){1, 1}, N_FRAMES, layouts), sizeof *values);
    amt_collector collector;
    amt_collector_init(&collector, &emissions, layouts, model.transitions.n);
    for (int t = 0; t < N_FRAMES; t++) {
        double expected = 1, shares[WIDTH];
        for (int s = 0; s < N_STREAMS; s++)
            expected *= best_four(SENONE, s, t, shares);
        amt_emissions_score(&emissions, SENONE, 0, t);
        const amt_lane_scores *scores = &emissions.windows[SENONE].scores;
        ck_assert_double_eq_tol(
            ldexp(scores->sum[t % AMT_LANES], (int)scores->exponent[t % AMT_LANES]) / expected, 1,
            2e-3);
        amt_collector_note(&collector, SENONE, (uint32_t)t, 0.5F);
    }
    amt_collector_flush(&collector, 1e-9F, &(amt_tally){values, NULL});
    assert_counts((amt_sums[]){{layouts[0], values}, {layouts[1], values}, {layouts[2], values}},
                  SENONE);
    amt_collector_free(&collector);
    amt_emissions_free(&emissions);
    amt_buffer_free(&bytes);
    free(values);
}

START_TEST(ptm_scores_and_sums_agree_with_double_precision) {
    make_model(AMT_MODEL_PTM);
    ck_assert_uint_eq(model.tied.codebook_of.at[7], 2);
    assert_scores_and_sums();
}
END_TEST

START_TEST(semi_continuous_ones_do_too) {
    make_model(AMT_MODEL_SEMI);
    ck_assert_uint_eq(model.tied.codebooks->occupancies.n, 1);
    assert_scores_and_sums();
}
END_TEST

START_TEST(it_reads_back_from_either_file_of_weights) {
    make_model(AMT_MODEL_PTM);
    ASSERT_OK(amt_model_write(&model, &dictionary, ".", &test_error));
    settings.model.streams = amt_path_format("0-1/2-3/4-5");
    for (int from_dump = 0; from_dump < 2; from_dump++) {
        amt_model loaded;
        ASSERT_OK(amt_model_read(&loaded, ".", &settings, &test_error));
        ck_assert_mem_eq(loaded.tied.codebook_of.at, model.tied.codebook_of.at,
                         N_SENONES * sizeof(uint32_t));
        ck_assert_mem_eq(loaded.tied.codebooks[2].means.at, model.tied.codebooks[2].means.at,
                         model.tied.codebooks[2].means.n * sizeof(float));
        for (size_t i = 0; i < model.tied.weights.n; i++)
            ck_assert_double_eq_tol(loaded.tied.weights.at[i] / model.tied.weights.at[i], 1,
                                    from_dump ? 0.11 : 0.002);
        amt_model_free(&loaded);
        remove("mixture_weights");
    }
}
END_TEST

TESTS(ptm_scores_and_sums_agree_with_double_precision, semi_continuous_ones_do_too,
      it_reads_back_from_either_file_of_weights)
