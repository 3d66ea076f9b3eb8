#include "amtrain/frontend/features.h"
#include "support/suite.h"

enum { N_CEPSTRA = 13, N_FRAMES = 21, N_COPY_FRAMES = 5 };

static float cepstra[N_CEPSTRA * (N_FRAMES + N_COPY_FRAMES)];
static amt_features features;

static void compute(const amt_space *space) {
    uint64_t seed = 1;
    for (size_t i = 0; i < AMT_COUNT(cepstra); i++)
        cepstra[i] = (float)uniform(&seed);
    amt_features_compute(&features, space, amt_kernel_find(AMT_KERNEL_AUTO), cepstra,
                         (uint32_t[]){N_FRAMES, N_COPY_FRAMES}, 2);
}

/* Cepstrum k, `offset` frames from frame t, without leaving t's own recording. */
static float c(int k, int t, int offset) {
    const int first = t < N_FRAMES ? 0 : N_FRAMES, n = first ? N_COPY_FRAMES : N_FRAMES;
    return cepstra[first * N_CEPSTRA + k * n + AMT_MIN(AMT_MAX(t - first + offset, 0), n - 1)];
}

static float x(int dim, int t) {
    return features.columns.at[dim * features.stride + t];
}

START_TEST(the_four_streams_are_laid_out_as_in_pocketsphinx) {
    amt_space space = amt_space_raw(AMT_FEAT_S2_4X, N_CEPSTRA);
    ASSERT_OK(amt_space_divide(&space, "", &test_error));
    static const int32_t starts[] = {0, 12, 36, 39, 51};
    for (int s = 0; s <= AMT_MAX_STREAMS; s++)
        ck_assert_int_eq(space.starts[s], starts[s]);
    compute(&space);
    for (int t = 0; t < N_FRAMES + N_COPY_FRAMES; t++) {
        for (int k = 0; k < N_CEPSTRA; k++) {
            ck_assert_float_eq(x(k ? k - 1 : 36, t), c(k, t, 0));
            ck_assert_float_eq(x(k ? 11 + k : 37, t), c(k, t, 2) - c(k, t, -2));
            ck_assert_float_eq(x(38 + k, t),
                               (c(k, t, 3) - c(k, t, -1)) - (c(k, t, 1) - c(k, t, -3)));
            ck_assert(!k || x(23 + k, t) == c(k, t, 4) - c(k, t, -4));
        }
    }
}
END_TEST

START_TEST(a_transform_multiplies_spliced_frames_and_takes_no_streams) {
    enum { N_ROWS = 11, N_RAW = 9 * N_CEPSTRA };
    static double matrix[N_ROWS][N_RAW];
    uint64_t seed = 2;
    for (int i = 0; i < N_ROWS * N_RAW; i++)
        matrix[i / N_RAW][i % N_RAW] = uniform(&seed);
    amt_space space = amt_space_raw(AMT_FEAT_SPLICE_4, N_CEPSTRA);
    amt_space_set_transform(&space, matrix[0], N_ROWS);
    ASSERT_FAILS(amt_space_divide(&space, "1-10/0", &test_error), "cannot divide");
    ASSERT_OK(amt_space_divide(&space, "1-10,0", &test_error));
    compute(&space);
    for (int i = 0; i < N_ROWS * (N_FRAMES + N_COPY_FRAMES); i++) {
        double sum = 0;
        for (int j = 0; j < N_RAW; j++)
            sum += matrix[(i + 1) % N_ROWS][j] * c(j % N_CEPSTRA, i / N_ROWS, j / N_CEPSTRA - 4);
        ck_assert_double_eq_tol(x(i % N_ROWS, i / N_ROWS), sum, 1e-5);
    }
    amt_space_free(&space);
}
END_TEST

START_TEST(streams_are_written_as_they_were_given_or_refused) {
    static const char *const good[] = {"0-12/13-25/26-38", "1-12/14-25/0,13,26/27-38", "5",
                                       "38,0-3"};
    static const char *const bad[] = {
        "0-39", "0-12/12-25",          "3-1", "0/", "0,", "a", "0-", "0/1/2/3/4", "-1",
        "0 1",  "99999999999999999999"};
    for (size_t i = 0; i < AMT_COUNT(good); i++) {
        amt_space space = amt_space_raw(AMT_FEAT_DELTAS, N_CEPSTRA);
        amt_buffer text = {0};
        ASSERT_OK(amt_space_divide(&space, good[i], &test_error));
        amt_space_put_svspec(&space, &text);
        ck_assert_str_eq(amt_buffer_text(&text), good[i]);
        amt_buffer_free(&text);
    }
    for (size_t i = 0; i < AMT_COUNT(bad); i++) {
        amt_space space = amt_space_raw(AMT_FEAT_DELTAS, N_CEPSTRA);
        ASSERT_FAILS(amt_space_divide(&space, bad[i], &test_error), "write up to 4 streams");
        ck_assert_int_eq(space.n_dims, 39);
    }
}
END_TEST

TESTS(the_four_streams_are_laid_out_as_in_pocketsphinx,
      a_transform_multiplies_spliced_frames_and_takes_no_streams,
      streams_are_written_as_they_were_given_or_refused)
