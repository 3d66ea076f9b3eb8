#include <math.h>
#include <string.h>

#include "kernel/variants.h"
#include "support/models.h"
#include "support/suite.h"

enum { MAX_DENSITIES = 19, N_CEPSTRA = 13, FIRST_FRAME = 3 };

/* Every kernel that this CPU runs, and last the portable one that assumes no fused multiply-add. */
static const amt_kernel *next_kernel(int *cursor) {
    while (++*cursor <= AMT_KERNEL_PORTABLE)
        if (amt_kernel_find(*cursor))
            return amt_kernel_find(*cursor);
    return *cursor == AMT_KERNEL_PORTABLE + 1 ? &amt_kernel_portable : NULL;
}

static void assert_scores(const amt_mixtures *mixtures, size_t senone, const amt_features *features,
                          const amt_lane_scores *scores, const float *shares) {
    for (int lane = 0; lane < AMT_LANES; lane++) {
        const double total = senone_likelihood(mixtures, senone, features, FIRST_FRAME + lane);
        ck_assert_double_eq_tol(log2((double)scores->sum[lane]) + scores->exponent[lane],
                                log2(total), 1e-4);
        for (int k = 0; k < amt_mixture_size(mixtures, senone); k++)
            ck_assert_double_eq_tol(shares[k * AMT_LANES + lane] / scores->sum[lane],
                                    density_likelihood(mixtures, mixtures->starts.at[senone] + k,
                                                       features, FIRST_FRAME + lane) /
                                        total,
                                    1e-4);
    }
}

START_TEST(scores_are_right_and_the_same_bits_at_every_size) {
    uint64_t seed = 1;
    amt_mixtures mixtures;
    amt_mixtures_init(&mixtures, 3 * N_CEPSTRA);
    fill_mixtures(&mixtures, MAX_DENSITIES, MAX_DENSITIES, &seed);
    amt_features features = {0};
    make_features(&features, N_CEPSTRA, 2 * AMT_LANES, &seed);
    amt_buffer bytes = {0};
    const amt_scorer scorer = make_scorer(&mixtures, &bytes);
    for (uint32_t senone = 0; senone < MAX_DENSITIES; senone++) {
        uint64_t first_digest = 0;
        int cursor = 0;
        for (const amt_kernel *kernel; (kernel = next_kernel(&cursor));) {
            amt_lane_scores scores;
            float shares[MAX_DENSITIES * AMT_LANES] = {0};
            kernel->score(amt_scorer_mixture(&scorer, senone), amt_scorer_size(&scorer, senone),
                          scorer.n_dims, features.columns.at + FIRST_FRAME, features.stride,
                          &(amt_lookahead){scorer.packed, NULL}, &scores, shares);
            assert_scores(&mixtures, senone, &features, &scores, shares);
            const uint64_t digest =
                amt_digest(amt_digest(0, &scores, sizeof scores), shares, sizeof shares);
            first_digest = first_digest ? first_digest : digest;
            ck_assert_uint_eq(digest, first_digest);
        }
    }
    amt_buffer_free(&bytes);
    amt_features_free(&features);
    amt_mixtures_free(&mixtures);
}
END_TEST

START_TEST(every_kernel_passes_its_self_test) {
    int cursor = 0;
    for (const amt_kernel *kernel; (kernel = next_kernel(&cursor));)
        ck_assert_uint_eq(amt_kernel_digest(kernel), amt_kernel_expected_digest);
}
END_TEST

/* The exact sum is just under halfway between two floats, and the sum in doubles just on it. */
START_TEST(multiply_adds_round_once) {
    enum { ROW = AMT_LANES };
    const float rows[2 * ROW] = {0x1.000002p23F, [ROW] = 0x1.000002p-1F};
    const amt_batch batch = {{0, ROW}, {1, 0x1.fffffcp-1F}};
    const float shares[AMT_LANES] = {1, 1}, scales[ROW] = {1};
    int cursor = 0;
    for (const amt_kernel *kernel; (kernel = next_kernel(&cursor));) {
        int64_t sums[ROW] = {0};
        kernel->accumulate(&batch, shares, 1, 0, rows, scales, ROW, sums);
        ck_assert_int_eq(sums[0], (1 << 23) + 1);
    }
}
END_TEST

START_TEST(a_kernel_that_the_cpu_lacks_is_refused) {
    const amt_kernel *kernel = NULL;
    const int foreign = amt_kernel_find(AMT_KERNEL_NEON) ? AMT_KERNEL_AVX2 : AMT_KERNEL_NEON;
    ASSERT_FAILS(amt_kernel_choose(foreign, &kernel, &test_error), "set run.kernel=auto");
}
END_TEST

TESTS(scores_are_right_and_the_same_bits_at_every_size, every_kernel_passes_its_self_test,
      multiply_adds_round_once, a_kernel_that_the_cpu_lacks_is_refused)
