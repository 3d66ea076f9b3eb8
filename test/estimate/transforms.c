/* Frames are drawn from known Gaussians and mixed by a known matrix; the transforms must undo it.
 */
#include <math.h>

#include "amtrain/estimate/transform.h"
#include "support/models.h"
#include "support/suite.h"

enum { N_DIMS = 4, N_SENONES = 9, N_FILLERS = 3, N_FRAMES = 36000 };

static const double mixing[N_DIMS][N_DIMS] = {
    {2, 1, 0, 1}, {-1, 3, 1, 0}, {1, 1, 4, -1}, {0, 2, -1, 5}};
static amt_model model;
static amt_scatter scatter;

/* Only source 2 tells the senones of speech apart, and only source 0 sets silence apart. Each
 * senone has its own spread in each source. */
static void gather(bool is_pooled) {
    static float cepstra[N_DIMS][N_FRAMES];
    const amt_phones phones = make_phones("a b");
    amt_model_init(&model, &phones, &(amt_model_settings){.states = 3},
                   amt_space_raw(AMT_FEAT_STATIC, N_DIMS));
    uint64_t seed = 1;
    for (int t = 0; t < N_FRAMES; t++) {
        const int senone = t % N_SENONES;
        for (int s = 0; s < N_DIMS; s++) {
            const double source = (s == 2                         ? senone
                                   : s == 0 && senone < N_FILLERS ? 20
                                                                  : 0) +
                                  uniform(&seed) * (1 + (senone + 1) * (s + 1) % 5);
            for (int d = 0; d < N_DIMS; d++)
                cepstra[d][t] += (float)(mixing[d][s] * source);
        }
    }
    const amt_kernel *kernel = amt_kernel_find(AMT_KERNEL_AUTO);
    amt_features features = {0};
    amt_features_compute(&features, &model.space, kernel, cepstra[0], &(uint32_t){N_FRAMES}, 1);
    scatter.layout = amt_scatter_layout_of(&model.space, (float[]){99, 99, 99, 99}, N_FRAMES,
                                           N_SENONES, is_pooled);
    scatter.values = amt_alloc(amt_scatter_size(&scatter.layout), sizeof *scatter.values);
    amt_scatterer scatterer = amt_scatterer_new(&scatter.layout, kernel);
    for (uint32_t t = 0; t < N_FRAMES; t++) {
        amt_scatterer_note(&scatterer, t % N_SENONES, t % N_SENONES >= N_FILLERS, t, 1);
        if (t % 1000 == 999)
            amt_scatterer_flush(&scatterer, &features, &(amt_tally){scatter.values, NULL});
    }
    amt_scatterer_free(&scatterer);
    amt_features_free(&features);
}

/* The source that makes up a row of the transform, which must be nearly pure. */
static int source_of(int row) {
    double squares[N_DIMS], total = 0;
    int largest = 0;
    for (int s = 0; s < N_DIMS; s++) {
        double gain = 0;
        for (int d = 0; d < N_DIMS; d++)
            gain += model.space.transform.at[row * N_DIMS + d] * mixing[d][s];
        total += squares[s] = gain * gain;
        largest = squares[s] > squares[largest] ? s : largest;
    }
    ck_assert_double_gt(squares[largest] / total, 0.99);
    return largest;
}

START_TEST(lda_keeps_the_direction_that_tells_speech_apart_at_unit_variance) {
    gather(true);
    amt_lda(&model, &scatter, amt_space_raw(AMT_FEAT_STATIC, N_DIMS), 1);
    ASSERT_OK(amt_model_check(&model, &test_error));
    ck_assert_int_eq(source_of(0), 2);
    double variance = 0;
    for (int senone = N_FILLERS; senone < N_SENONES; senone++)
        variance += pow(1 + (senone + 1) * 3 % 5, 2) / 3 / (N_SENONES - N_FILLERS);
    ck_assert_double_eq_tol(fabsf(model.mixtures.means.at[8] - model.mixtures.means.at[3]),
                            5 / sqrt(variance), 0.1);
}
END_TEST

START_TEST(mllt_separates_the_sources) {
    gather(false);
    amt_mllt(&model, &scatter, &(amt_train_settings){.variance_floor = 1e-4}, 2);
    ASSERT_OK(amt_model_check(&model, &test_error));
    int found = 0;
    for (int row = 0; row < N_DIMS; row++) {
        found |= 1 << source_of(row);
        double mean = 0;
        for (int senone = N_FILLERS; senone < N_SENONES; senone++)
            mean += model.mixtures.variances.at[senone * N_DIMS + row] / (N_SENONES - N_FILLERS);
        ck_assert_double_eq_tol(mean, 1, 1e-4);
    }
    ck_assert_int_eq(found, (1 << N_DIMS) - 1);
}
END_TEST

TESTS(lda_keeps_the_direction_that_tells_speech_apart_at_unit_variance, mllt_separates_the_sources)
