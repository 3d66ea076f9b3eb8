#include <math.h>
#include <stdio.h>
#include <unistd.h>

#include "model/mdef.h"
#include "support/models.h"
#include "support/suite.h"

enum { N_STATES = 3, N_DIMS = 6 };

static const amt_settings floors = {
    .frontend.ncep = N_DIMS / 3,
    .train = {.variance_floor = 1e-4, .weight_floor = 1e-12, .transition_floor = 1e-4}};
static amt_dictionary dictionary;
static amt_model model, loaded;

/* A model whose trees are single leaves, with `n_extra` phones that no word uses. */
static void make_model(int n_extra) {
    amt_buffer list = {0};
    amt_put_format(&list, "a\nb\n+n+\n");
    for (int i = 0; i < n_extra; i++)
        amt_put_format(&list, "x%d\n", i);
    write_text("phones", amt_buffer_text(&list));
    amt_buffer_free(&list);
    write_text("words", "AB a b\nABA a b a\n");
    read_dictionary(&dictionary, "words", "", "phones");
    amt_model_init(&model, &dictionary.phones,
                   &(amt_model_settings){.states = N_STATES, .skips = true},
                   amt_space_raw(AMT_FEAT_DELTAS, N_DIMS / 3));
    const int n_roots = model.phones.n * N_STATES;
    for (int root = 0; root < n_roots; root++)
        AMT_PUSH(model.forest.nodes, (amt_tree_node){.senone = (uint32_t)(n_roots + root)});
    model.tying.n_senones = 2 * n_roots;
    uint64_t seed = 1;
    fill_mixtures(&model.mixtures, 2 * n_roots, 3, &seed);
    ASSERT_OK(amt_folder_make("model", &test_error));
}

static amt_status load(void) {
    amt_model_free(&loaded);
    return amt_model_read(&loaded, "model", &floors, &test_error);
}

START_TEST(a_written_model_reads_back_and_scores_the_same) {
    make_model(0);
    ASSERT_OK(amt_model_write(&model, &dictionary, "model", &test_error));
    ASSERT_OK(load());
    ck_assert_mem_eq(&loaded.phones, &model.phones, sizeof model.phones);
    for (size_t i = 0; i < model.transitions.n; i++)
        ck_assert_float_eq_tol(loaded.transitions.at[i], model.transitions.at[i], 1e-6F);
    uint64_t seed = 2;
    amt_features features = {0};
    make_features(&features, N_DIMS / 3, 1, &seed);
    for (size_t senone = 0; senone < (size_t)model.tying.n_senones; senone++) {
        ck_assert_int_eq(amt_mixture_size(&loaded.mixtures, senone), 3);
        ck_assert_double_eq_tol(senone_likelihood(&loaded.mixtures, senone, &features, 0) /
                                    senone_likelihood(&model.mixtures, senone, &features, 0),
                                1, 1e-6);
    }
    amt_features_free(&features);
    /* Two phones, between any of those or silence, in four positions. */
    ck_assert_uint_eq(loaded.tying.triphones.n, 2 * 3 * 3 * 4);
}
END_TEST

START_TEST(with_many_phones_only_what_the_dictionary_can_form_is_listed) {
    make_model(100);
    ASSERT_OK(amt_model_write(&model, &dictionary, "model", &test_error));
    ASSERT_OK(load());
    /* Word-initial a after a, b or silence; b inside; final a and b before a or silence. */
    ck_assert_uint_eq(loaded.tying.triphones.n, 3 + 1 + 2 * 2);
}
END_TEST

START_TEST(a_model_with_a_nan_is_never_written) {
    make_model(0);
    amt_floats *arrays[] = {&model.mixtures.means, &model.mixtures.variances,
                            &model.mixtures.weights, &model.transitions};
    for (size_t i = 0; i < 2 * AMT_COUNT(arrays); i++) {
        float *value = &arrays[i / 2]->at[1];
        const float good = *value;
        *value = i % 2 ? NAN : INFINITY;
        ASSERT_FAILS(amt_model_write(&model, &dictionary, "model", &test_error), "the model");
        ck_assert(!amt_exists("model/mdef") && !amt_exists("model/means"));
        *value = good;
    }
}
END_TEST

START_TEST(damaged_files_are_named) {
    make_model(0);
    ASSERT_OK(amt_model_write(&model, &dictionary, "model", &test_error));
    ck_assert_int_eq(truncate("model/variances", 500), 0);
    ASSERT_FAILS(load(), "model/variances is damaged");
    ck_assert_int_eq(rename("model/transition_matrices", "model/means"), 0);
    ASSERT_FAILS(load(), "model/means: its dimensions are not the 6, in 1 stream,");
    write_text("model/mdef",
               "0.3\n1 n_base\n0 n_tri\n3 n_tied_state\nSIL - - - filler 0 0 1 7 N\n");
    ASSERT_FAILS(load(), "mdef");
}
END_TEST

START_TEST(a_missing_triphone_falls_back_to_another_position_then_to_its_base) {
    const amt_triphone listed[] = {amt_triphone_of(1, 0, 1, AMT_END),
                                   amt_triphone_of(1, 0, 1, AMT_INTERNAL),
                                   amt_triphone_of(1, 1, 0, AMT_BEGIN)};
    amt_tying tying;
    amt_tying_untied(&tying, 2, N_STATES, &(amt_indexes){(uint32_t *)listed, 3, 3});
    ck_assert_uint_eq(amt_tying_find(&tying, listed[1]), 3);
    ck_assert_uint_eq(amt_tying_find(&tying, amt_triphone_of(1, 0, 1, AMT_SINGLE)), 2);
    ck_assert_uint_eq(amt_tying_find(&tying, amt_triphone_of(1, 0, 0, AMT_END)), 1);
    amt_tying_free(&tying);
}
END_TEST

TESTS(a_written_model_reads_back_and_scores_the_same,
      with_many_phones_only_what_the_dictionary_can_form_is_listed,
      a_model_with_a_nan_is_never_written, damaged_files_are_named,
      a_missing_triphone_falls_back_to_another_position_then_to_its_base)
