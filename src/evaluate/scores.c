#include "scores.h"

#include <math.h>
#include <utf8proc.h>

#include "amtrain/base/numeric.h"
#include "amtrain/base/threads.h"

enum { N_RESAMPLES = 2000, N_IN_TAIL = N_RESAMPLES / 40 };

size_t amt_counts_said(amt_counts counts) {
    return counts.n[AMT_CORRECT] + counts.n[AMT_SUBSTITUTED] + counts.n[AMT_DELETED];
}

size_t amt_counts_errors(amt_counts counts) {
    return counts.n[AMT_SUBSTITUTED] + counts.n[AMT_DELETED] + counts.n[AMT_INSERTED];
}

double amt_counts_rate(amt_counts counts) {
    const size_t said = amt_counts_said(counts);
    return said ? 100.0 * (double)amt_counts_errors(counts) / (double)said : NAN;
}

static void add(amt_score *sum, const amt_score *part) {
    for (int measure = 0; measure < AMT_N_MEASURES; measure++)
        for (int edit = 0; edit < AMT_N_EDITS; edit++)
            sum->of[measure].n[edit] += part->of[measure].n[edit];
}

void amt_put_characters(const amt_indexes *words, const amt_names *spellings, amt_indexes *codes) {
    AMT_EACH (const uint32_t, word, *words) {
        for (const char *at = amt_names_get(spellings, *word); *at;) {
            utf8proc_int32_t code = 0;
            const utf8proc_ssize_t size = utf8proc_iterate((const uint8_t *)at, -1, &code);
            AMT_PUSH(*codes, (uint32_t)(size > 0 ? utf8proc_tolower(code) : 0xFFFD));
            at += AMT_MAX(size, 1);
        }
    }
}

static amt_counts count_edits(const amt_indexes *said, const amt_indexes *heard, amt_pairs *pairs) {
    amt_counts counts = {{0}};
    amt_find_edits(said, heard, pairs);
    AMT_EACH (const amt_pair, pair, *pairs)
        counts.n[amt_pair_edit(*pair)]++;
    return counts;
}

typedef struct {
    amt_scores *scores;
    const amt_names *spellings;
    double rates[AMT_N_MEASURES][N_RESAMPLES];
} counter;

static void score_sentence(void *context, size_t index) {
    const counter *self = context;
    amt_sentence *sentence = &self->scores->sentences.at[index];
    amt_counts *of = sentence->score.of;
    of[AMT_WORDS] = count_edits(&sentence->said, &sentence->heard, &sentence->pairs);
    of[AMT_SENTENCES].n[amt_counts_errors(of[AMT_WORDS]) ? AMT_SUBSTITUTED : AMT_CORRECT] = 1;
    amt_indexes said = {0}, heard = {0};
    amt_pairs pairs = {0};
    amt_put_characters(&sentence->said, self->spellings, &said);
    amt_put_characters(&sentence->heard, self->spellings, &heard);
    of[AMT_CHARACTERS] = count_edits(&said, &heard, &pairs);
    free(said.at);
    free(heard.at);
    free(pairs.at);
}

/* Whole sentences are drawn, because the errors within one depend on each other. A draw in which
 * nothing is said has no rate, and is made again. */
static void resample(void *context, size_t index) {
    counter *self = context;
    const size_t n = self->scores->sentences.n;
    uint64_t seed = amt_digest(1, &index, sizeof index);
    amt_score sum = {0};
    while (!amt_counts_said(sum.of[AMT_WORDS])) {
        sum = (amt_score){0};
        for (size_t i = 0; i < n; i++)
            add(&sum, &self->scores->sentences.at[amt_random(&seed) % n].score);
    }
    for (int measure = 0; measure < AMT_N_MEASURES; measure++)
        self->rates[measure][index] = amt_counts_rate(sum.of[measure]);
}

static int compare_rates(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void find_intervals(counter *self, int n_threads) {
    amt_scores *scores = self->scores;
    const bool can_vary = scores->sentences.n > 1 && amt_counts_said(scores->total.of[AMT_WORDS]);
    amt_parallel_for(n_threads, can_vary ? N_RESAMPLES : 0, resample, self);
    for (int measure = 0; measure < AMT_N_MEASURES; measure++) {
        double *rates = self->rates[measure];
        qsort(rates, N_RESAMPLES, sizeof *rates, compare_rates);
        scores->intervals[measure][0] = can_vary ? rates[N_IN_TAIL] : NAN;
        scores->intervals[measure][1] = can_vary ? rates[N_RESAMPLES - 1 - N_IN_TAIL] : NAN;
    }
}

static int compare_confusions(const void *a, const void *b) {
    const amt_confusion *x = a, *y = b;
    return x->count != y->count ? (x->count < y->count) - (x->count > y->count)
                                : (x->order > y->order) - (x->order < y->order);
}

static void find_confusions(amt_scores *scores) {
    amt_names seen = {0};
    AMT_EACH (const amt_sentence, sentence, scores->sentences) {
        AMT_EACH (const amt_pair, pair, sentence->pairs) {
            if (amt_pair_edit(*pair) == AMT_CORRECT)
                continue;
            const size_t number = (size_t)amt_names_add_key(&seen, pair, sizeof *pair);
            if (number == scores->confusions.n)
                AMT_PUSH(scores->confusions, (amt_confusion){*pair, 0, number});
            scores->confusions.at[number].count++;
        }
    }
    if (scores->confusions.n)
        qsort(scores->confusions.at, scores->confusions.n, sizeof(amt_confusion),
              compare_confusions);
    amt_names_free(&seen);
}

void amt_scores_count(amt_scores *scores, const amt_names *spellings, int n_threads) {
    counter self = {.scores = scores, .spellings = spellings};
    amt_parallel_for(n_threads, scores->sentences.n, score_sentence, &self);
    AMT_EACH (const amt_sentence, sentence, scores->sentences) {
        while (scores->speakers.n <= sentence->speaker)
            AMT_PUSH(scores->speakers, (amt_score){0});
        add(&scores->speakers.at[sentence->speaker], &sentence->score);
        add(&scores->total, &sentence->score);
    }
    find_intervals(&self, n_threads);
    find_confusions(scores);
}

void amt_scores_free(amt_scores *scores) {
    AMT_EACH (amt_sentence, sentence, scores->sentences) {
        free(sentence->said.at);
        free(sentence->heard.at);
        free(sentence->pairs.at);
    }
    free(scores->sentences.at);
    free(scores->speakers.at);
    free(scores->confusions.at);
}
