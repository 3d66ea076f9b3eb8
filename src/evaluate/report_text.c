/* The results for people. All of users' text passes through amt_put_visible. */
#include <math.h>
#include <string.h>
#include <utf8proc.h>

#include "amtrain/base/text.h"
#include "trial.h"

enum { MAX_CONFUSIONS = 50, WRAP_COLUMNS = 80 };

static void put_named(amt_buffer *text, const char *label, const char *name) {
    amt_put_format(text, "%s", label);
    amt_put_visible(text, name);
    amt_put_format(text, "\n");
}

static void put_rate(const amt_scores *scores, amt_measure measure, amt_buffer *text) {
    static const char *const names[][2] = {
        {"WER", "words"}, {"SER", "sentences"}, {"CER", "characters"}};
    const amt_counts counts = scores->total.of[measure];
    amt_put_format(text, "%s %.2f%% (%zu/%zu %s)", names[measure][0], amt_counts_rate(counts),
                   amt_counts_errors(counts), amt_counts_said(counts), names[measure][1]);
    if (!isnan(scores->intervals[measure][0]))
        amt_put_format(text, ", 95%% interval %.1f to %.1f", scores->intervals[measure][0],
                       scores->intervals[measure][1]);
    amt_put_format(text, "\n");
}

static void put_counts(amt_counts counts, amt_buffer *text) {
    amt_put_format(text, "%zu correct, %zu substituted, %zu deleted, %zu inserted\n",
                   counts.n[AMT_CORRECT], counts.n[AMT_SUBSTITUTED], counts.n[AMT_DELETED],
                   counts.n[AMT_INSERTED]);
}

void amt_trial_put_summary(const amt_trial *trial, amt_buffer *text) {
    put_named(text, "model:    ", trial->request->model);
    put_named(text, "test set: ", amt_trial_test_set(trial));
    put_named(text, "language: ", amt_trial_language(trial));
    amt_put_format(text, "words:    ");
    put_counts(trial->scores.total.of[AMT_WORDS], text);
    amt_warning warnings[AMT_MAX_WARNINGS];
    for (size_t i = 0, n = amt_trial_warnings(trial, warnings); i < n; i++)
        amt_put_format(text, "warning:  %s: %zu\n", warnings[i].text, warnings[i].count);
    for (amt_measure measure = 0; measure < AMT_N_MEASURES; measure++)
        put_rate(&trial->scores, measure, text);
}

static void put_speakers(const amt_trial *trial, amt_buffer *text) {
    const amt_names *names = &trial->corpus->speakers;
    amt_put_format(text, "\nSpeakers\n\n    WER     SER     CER  sentences   words     sub     del "
                         "    ins  speaker\n");
    uint32_t *order = amt_names_sort(names);
    for (size_t i = 0; i < amt_names_count(names); i++) {
        const amt_counts *of =
            order[i] < trial->scores.speakers.n ? trial->scores.speakers.at[order[i]].of : NULL;
        if (!of || !amt_counts_said(of[AMT_SENTENCES]))
            continue;
        for (int measure = 0; measure < AMT_N_MEASURES; measure++)
            amt_put_format(text, amt_counts_said(of[measure]) ? "%7.2f " : "      - ",
                           amt_counts_rate(of[measure]));
        amt_put_format(text, "%10zu %7zu %7zu %7zu %7zu", amt_counts_said(of[AMT_SENTENCES]),
                       amt_counts_said(of[AMT_WORDS]), of[AMT_WORDS].n[AMT_SUBSTITUTED],
                       of[AMT_WORDS].n[AMT_DELETED], of[AMT_WORDS].n[AMT_INSERTED]);
        put_named(text, "  ", amt_trial_speaker(trial, order[i]));
    }
    free(order);
}

/* Returns the columns that it takes. */
static size_t put_word(const amt_trial *trial, uint32_t word, amt_buffer *text) {
    size_t at = text->n, columns = 0;
    amt_put_visible(text, amt_trial_word(trial, word, "***"));
    for (utf8proc_int32_t code; at < text->n; columns += (size_t)utf8proc_charwidth(code))
        at += (size_t)utf8proc_iterate(text->at + at, (utf8proc_ssize_t)(text->n - at), &code);
    return columns;
}

static void put_confusions(const amt_trial *trial, amt_buffer *text) {
    amt_put_format(text, "\nCommonest confusions (said -> heard)\n\n");
    for (size_t i = 0; i < AMT_MIN(trial->scores.confusions.n, MAX_CONFUSIONS); i++) {
        const amt_confusion *confusion = &trial->scores.confusions.at[i];
        amt_put_format(text, "%7zu  ", confusion->count);
        put_word(trial, confusion->pair.said, text);
        amt_put_format(text, " -> ");
        put_word(trial, confusion->pair.heard, text);
        amt_put_format(text, "\n");
    }
}

static void flush_rows(amt_buffer rows[3], amt_buffer *text) {
    static const char *const labels[] = {"  said:  ", "  heard: ", "         "};
    for (size_t r = 0; r < 3; rows[r++].n = 0) {
        while (rows[r].n && rows[r].at[rows[r].n - 1] == ' ')
            rows[r].n--;
        if (rows[r].n)
            amt_put_format(text, "%s%s\n", labels[r], amt_buffer_text(&rows[r]));
    }
}

/* Three rows, in columns: the words said, those heard, and a letter under each error. */
static void put_pairs(const amt_trial *trial, const amt_pairs *pairs, amt_buffer *text) {
    amt_buffer rows[3] = {{0}};
    size_t columns = 0;
    AMT_EACH (const amt_pair, pair, *pairs) {
        const size_t widths[] = {put_word(trial, pair->said, &rows[0]),
                                 put_word(trial, pair->heard, &rows[1]), 1},
                     width = AMT_MAX(AMT_MAX(widths[0], widths[1]), 1) + 1;
        amt_put(&rows[2], &" SDI"[amt_pair_edit(*pair)], 1);
        for (size_t r = 0; r < 3; r++)
            amt_put_format(&rows[r], "%*s", (int)(width - widths[r]), "");
        columns += width;
        if (columns >= WRAP_COLUMNS) {
            flush_rows(rows, text);
            columns = 0;
        }
    }
    flush_rows(rows, text);
    for (size_t r = 0; r < 3; r++)
        amt_buffer_free(&rows[r]);
}

void amt_trial_put_report(const amt_trial *trial, amt_buffer *text) {
    amt_trial_put_summary(trial, text);
    put_speakers(trial, text);
    put_confusions(trial, text);
    if (trial->corpus->problems->all.n)
        amt_put_format(text, "\nProblems\n\n");
    amt_problems_put(trial->corpus->problems, SIZE_MAX, text);
    amt_put_format(text, "\nSentences\n");
    AMT_EACH (const amt_sentence, sentence, trial->scores.sentences) {
        amt_put_format(text, "\n");
        amt_put_visible(text, amt_names_get(&trial->corpus->ids, sentence->utterance));
        amt_put_format(text, amt_trial_problem(trial, sentence) < 0 ? ": " : ": not decoded; ");
        put_counts(sentence->score.of[AMT_WORDS], text);
        put_pairs(trial, &sentence->pairs, text);
    }
}
