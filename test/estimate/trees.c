/* Trees must find the contexts that were planted in the statistics. The phones are two vowels, a
 * and e, which sound alike; two stops, k and t, which do too; and x, which is never spoken. */
#include "amtrain/estimate/trees.h"
#include "support/models.h"
#include "support/suite.h"

enum { N_STATES = 3, N_DIMS = 3, FRAMES = 100, N_TREES = 5 * N_STATES };
enum { SIL, A, E, K, T, X, N_PHONES };

static amt_model model;
static amt_questions given;

/* What k's first state hears of a vowel before it, and a's last of a stop after it, and of the
 * word's end. */
static double planted_mean(amt_triphone triphone, int state) {
    static const double own[N_PHONES] = {-9, 5, 5.5, -2, -2.5};
    const int base = amt_triphone_get(triphone, AMT_BASE),
              left = amt_triphone_get(triphone, AMT_LEFT),
              right = amt_triphone_get(triphone, AMT_RIGHT);
    return own[base] + 2.0 * (base == K && state == 0 && (left == A || left == E)) +
           1.5 * (base == A && state == 2 && (right == K || right == T)) +
           1.0 * (base == T && state == 1 && amt_triphone_get(triphone, AMT_POSITION) == AMT_END);
}

static void plant(const amt_sums *sums, size_t row, double mean) {
    int64_t *values = sums->values + amt_layout_row(&sums->layout, row);
    for (int i = 0; i <= 2 * N_DIMS; i++)
        values[i] = (int64_t)(FRAMES *
                              (i < N_DIMS       ? mean
                               : i < 2 * N_DIMS ? mean * mean + 1
                                                : 1) *
                              sums->layout.scales[i]);
}

/* Every triphone is seen, but for those with x, and k between e and t. */
static void list_seen(amt_indexes *triphones) {
    for (int i = 0; i < X * X * X * AMT_N_POSITIONS; i++) {
        const int base = i / (X * X * AMT_N_POSITIONS), left = i / (X * AMT_N_POSITIONS) % X,
                  right = i / AMT_N_POSITIONS % X;
        if (base != SIL && !(base == K && left == E && right == T))
            AMT_PUSH(*triphones, amt_triphone_of(base, left, right, i % AMT_N_POSITIONS));
    }
}

static void tie(const amt_tree_settings *settings, int n_splits) {
    uint64_t seed = 1;
    const amt_phones phones = make_phones("a e k t x");
    amt_model_init(&model, &phones, &(amt_model_settings){.states = N_STATES},
                   amt_space_raw(AMT_FEAT_STATIC, N_DIMS));
    fill_mixtures(&model.mixtures, N_PHONES * N_STATES, 2, &seed);
    amt_indexes triphones = {0};
    list_seen(&triphones);
    amt_tying untied;
    amt_tying_untied(&untied, N_PHONES, N_STATES, &triphones);
    amt_sums sums = {
        .layout = amt_layout_of(N_DIMS, (float[]){20, 20, 20}, 1 << 20, model.transitions.n)};
    sums.values =
        amt_alloc(amt_layout_row(&sums.layout, (size_t)untied.n_senones), sizeof(int64_t));
    for (size_t i = 0; i < (triphones.n + 1) * N_STATES; i++)
        plant(&sums, i < N_STATES ? i : i + (N_PHONES - 1) * N_STATES,
              planted_mean(i < N_STATES ? 0 : triphones.at[i / N_STATES - 1], (int)i % N_STATES));

    const amt_tree_statistics statistics = {&model.phones, &untied, &sums, settings, &given};
    amt_tree_rules rules;
    amt_tree_rules_make(&rules, &statistics);
    amt_tree_splits trees[N_PHONES * N_STATES] = {{0}};
    for (int root = 0; root < N_PHONES * N_STATES; root++) {
        amt_buffer bytes = {0};
        amt_tree_put_seed(&statistics, root, 10, &bytes);
        amt_tree_grow(&rules, amt_reader_of(bytes.at, bytes.n), &trees[root]);
        amt_buffer_free(&bytes);
    }
    amt_trees_apply(&model, &statistics, trees, N_TREES + n_splits,
                    &(amt_train_settings){.variance_floor = 1e-4, .weight_floor = 1e-5}, 1);
    ASSERT_OK(amt_model_check(&model, &test_error));
    for (int root = 0; root < N_PHONES * N_STATES; root++)
        free(trees[root].at);
    free(rules.questions.at);
    free(sums.values);
    free(triphones.at);
    amt_tying_free(&untied);
}

static double learnt_mean(amt_triphone triphone, int state) {
    amt_tying tying;
    amt_forest_tie(&model.forest, &model.phones, N_STATES, &(amt_indexes){&triphone, 1, 1}, &tying);
    const uint32_t senone = amt_tying_senones(&tying, tying.units.at[0])[state];
    amt_tying_free(&tying);
    return model.mixtures.means.at[model.mixtures.starts.at[senone] * N_DIMS];
}

START_TEST(three_splits_recover_all_that_was_planted) {
    tie(&(amt_tree_settings){.min_frames = 50, .word_position = true}, 3);
    ck_assert_int_eq(model.tying.n_senones, N_PHONES * N_STATES + N_TREES + 3);
    for (size_t i = 0; i < model.tying.triphones.n * N_STATES; i++)
        ck_assert_double_eq_tol(
            learnt_mean(model.tying.triphones.at[i / N_STATES], (int)i % N_STATES),
            planted_mean(model.tying.triphones.at[i / N_STATES], (int)i % N_STATES), 1e-4);
    const amt_triphone unseen = amt_triphone_of(K, E, T, AMT_INTERNAL);
    ck_assert_double_eq_tol(learnt_mean(unseen, 0), planted_mean(unseen, 0), 1e-4);
}
END_TEST

START_TEST(the_best_splits_come_first) {
    tie(&(amt_tree_settings){.min_frames = 50, .word_position = true}, 1);
    ck_assert_double_ne(learnt_mean(amt_triphone_of(K, A, A, AMT_END), 0),
                        learnt_mean(amt_triphone_of(K, T, A, AMT_END), 0));
    ck_assert_double_eq(learnt_mean(amt_triphone_of(A, K, K, AMT_END), 2),
                        learnt_mean(amt_triphone_of(A, K, E, AMT_END), 2));
}
END_TEST

START_TEST(word_position_can_be_turned_off) {
    tie(&(amt_tree_settings){.min_frames = 50}, 3);
    ck_assert_double_eq(learnt_mean(amt_triphone_of(T, A, A, AMT_END), 1),
                        learnt_mean(amt_triphone_of(T, A, A, AMT_BEGIN), 1));
}
END_TEST

START_TEST(one_phone_words_ignore_their_right_context) {
    tie(&(amt_tree_settings){.min_frames = 50, .word_position = true, .one_phone_words = true}, 6);
    ck_assert_double_eq(learnt_mean(amt_triphone_of(A, T, K, AMT_SINGLE), 2),
                        learnt_mean(amt_triphone_of(A, T, SIL, AMT_SINGLE), 2));
    ck_assert_double_eq_tol(learnt_mean(amt_triphone_of(A, T, K, AMT_END), 2) -
                                learnt_mean(amt_triphone_of(A, T, SIL, AMT_END), 2),
                            1.5, 1e-4);
}
END_TEST

START_TEST(no_leaf_has_too_few_frames) {
    tie(&(amt_tree_settings){.min_frames = 6000, .word_position = true}, 3);
    ck_assert_int_eq(model.tying.n_senones, N_PHONES * N_STATES + N_TREES);
}
END_TEST

TESTS(three_splits_recover_all_that_was_planted, the_best_splits_come_first,
      word_position_can_be_turned_off, one_phone_words_ignore_their_right_context,
      no_leaf_has_too_few_frames)
