#include "evaluate/scores.h"

#include <math.h>

#include "amtrain/base/file.h"
#include "amtrain/base/text.h"
#include "support/suite.h"

static amt_names spellings;

static amt_indexes words_of(const char *text) {
    amt_indexes words = {0};
    amt_path copy = amt_path_format("%s", text);
    for (char *rest = copy.text, *word; (word = amt_text_field(&rest));)
        AMT_PUSH(words, (uint32_t)amt_names_add(&spellings, word));
    return words;
}

static void add(amt_scores *scores, uint32_t speaker, const char *said, const char *heard) {
    AMT_PUSH(scores->sentences,
             (amt_sentence){.speaker = speaker, .said = words_of(said), .heard = words_of(heard)});
}

#define ASSERT_COUNTS(counts, ...)                                                                 \
    ck_assert_mem_eq((counts).n, ((size_t[AMT_N_EDITS]){__VA_ARGS__}), sizeof(counts))

START_TEST(characters_are_code_points_without_case_or_spaces) {
    amt_scores scores = {0};
    add(&scores, 0, "\xC3\x89t\xC3\xA9 \xE4\xB8\xAD \xE6\x96\x87",
        "\xC3\xA9te \xE4\xB8\xAD\xE6\x96\x87");
    amt_scores_count(&scores, &spellings, 1);
    ASSERT_COUNTS(scores.total.of[AMT_CHARACTERS], 4, 1, 0, 0);
    ASSERT_COUNTS(scores.total.of[AMT_WORDS], 0, 2, 1, 0);
    ck_assert(isnan(scores.intervals[AMT_WORDS][0]));
    amt_scores_free(&scores);
}
END_TEST

START_TEST(speakers_and_confusions_add_up) {
    amt_scores scores = {0};
    add(&scores, 0, "a b c", "a c");
    add(&scores, 2, "m a m", "n a n");
    add(&scores, 2, "a", "a");
    add(&scores, 1, "", "x");
    amt_scores_count(&scores, &spellings, 2);
    ASSERT_COUNTS(scores.total.of[AMT_WORDS], 4, 2, 1, 1);
    ASSERT_COUNTS(scores.total.of[AMT_SENTENCES], 1, 3);
    ck_assert_double_eq(amt_counts_rate(scores.speakers.at[2].of[AMT_WORDS]), 50);
    ck_assert(isnan(amt_counts_rate(scores.speakers.at[1].of[AMT_WORDS])));
    ck_assert(isfinite(scores.intervals[AMT_WORDS][1]));
    ck_assert_uint_eq(scores.confusions.n, 3);
    ck_assert_uint_eq(scores.confusions.at[0].count, 2);
    ck_assert_str_eq(amt_names_get(&spellings, scores.confusions.at[0].pair.heard), "n");
    amt_scores_free(&scores);
}
END_TEST

/* Words that are right or wrong together tell no more than one would, so the interval is that of a
 * binomial over the sentences. */
START_TEST(the_interval_is_binomial_where_it_should_be_on_any_threads) {
    enum { N = 1000 };
    amt_scores scores[2] = {0};
    for (int run = 0; run < 2; run++) {
        for (int i = 0; i < N; i++)
            add(&scores[run], 0, "a a a a", i % 5 ? "a a a a" : "b b b b");
        amt_scores_count(&scores[run], &spellings, 1 + 2 * run);
    }
    const double half = 196 * sqrt(0.2 * 0.8 / N);
    for (int measure = 0; measure < AMT_N_MEASURES; measure++) {
        ck_assert_double_eq_tol(scores[0].intervals[measure][0], 20 - half, 0.25);
        ck_assert_double_eq_tol(scores[0].intervals[measure][1], 20 + half, 0.25);
    }
    ck_assert_mem_eq(scores[0].intervals, scores[1].intervals, sizeof scores->intervals);
    amt_scores_free(&scores[0]);
    amt_scores_free(&scores[1]);
}
END_TEST

TESTS(characters_are_code_points_without_case_or_spaces, speakers_and_confusions_add_up,
      the_interval_is_binomial_where_it_should_be_on_any_threads)
