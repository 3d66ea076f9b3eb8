/* The results as sections of the report's page. */
#include <math.h>

#include "trial.h"

enum { MAX_SPEAKERS = 30, MAX_CONFUSIONS = 15, MAX_SENTENCES = 20, MAX_PAIRS = 60 };

static void put_rates(const amt_scores *scores, amt_page *page) {
    static const char *const names[] = {"Word errors", "Sentence errors", "Character errors"};
    for (amt_measure measure = 0; measure < AMT_N_MEASURES; measure++) {
        const amt_counts counts = scores->total.of[measure];
        const double *interval = scores->intervals[measure];
        amt_page_tile(
            page, names[measure], amt_label_format("%.2f%%", amt_counts_rate(counts)),
            amt_label_format("%s of %s%s", amt_label_count(amt_counts_errors(counts)).text,
                             amt_label_count(amt_counts_said(counts)).text,
                             isnan(interval[0]) ? ""
                                                : amt_label_format("; 95%% interval %.1f to %.1f",
                                                                   interval[0], interval[1])
                                                      .text));
    }
}

static void put_conditions(const amt_trial *trial, amt_buffer *html) {
    const amt_counts words = trial->scores.total.of[AMT_WORDS];
    amt_html(
        html,
        "<table class=list>\n<tr><td>Model<td>%s\n<tr><td>Test set<td>%s\n<tr><td>Language<td>%s\n",
        trial->request->model, amt_trial_test_set(trial), amt_trial_language(trial));
    amt_html(html, "<tr><td>Words<td>%zu correct, %zu substituted, %zu deleted, %zu inserted\n",
             words.n[AMT_CORRECT], words.n[AMT_SUBSTITUTED], words.n[AMT_DELETED],
             words.n[AMT_INSERTED]);
    amt_warning warnings[AMT_MAX_WARNINGS];
    for (size_t i = 0, n = amt_trial_warnings(trial, warnings); i < n; i++)
        amt_html(html, "<tr class=bad><td>Warning<td>%s: %zu\n", warnings[i].text,
                 warnings[i].count);
    amt_html(html, "</table>\n");
}

typedef struct {
    double badness;
    size_t number;
} ranked;

typedef AMT_ARRAY(ranked) ranking;

static int compare_ranked(const void *a, const void *b) {
    const ranked *x = a, *y = b;
    return x->badness != y->badness ? (x->badness < y->badness ? 1 : -1)
                                    : (x->number > y->number) - (x->number < y->number);
}

static void put_speakers(const amt_trial *trial, amt_page *page) {
    const amt_scores *scores = &trial->scores;
    ranking order = {0};
    for (size_t i = 0; i < scores->speakers.n; i++)
        if (amt_counts_said(scores->speakers.at[i].of[AMT_WORDS]))
            AMT_PUSH(order, (ranked){amt_counts_rate(scores->speakers.at[i].of[AMT_WORDS]), i});
    if (order.n > 1) {
        qsort(order.at, order.n, sizeof *order.at, compare_ranked);
        amt_buffer *html = amt_page_section(page, "speakers", "Speakers");
        amt_html_table(html, "Speaker|#Word errors||#Words|#Substituted|#Deleted|#Inserted");
        for (const ranked *each = order.at; each < order.at + AMT_MIN(order.n, MAX_SPEAKERS);
             each++) {
            const amt_counts words = scores->speakers.at[each->number].of[AMT_WORDS];
            amt_html(html, "<tr><td>%.200s<td class=n>%.1f%%",
                     amt_trial_speaker(trial, each->number), each->badness);
            amt_html_bar(html, each->badness / AMT_MAX(order.at->badness, 1), "good");
            amt_html(html, "<td class=n>%zu<td class=n>%zu<td class=n>%zu<td class=n>%zu\n",
                     amt_counts_said(words), words.n[AMT_SUBSTITUTED], words.n[AMT_DELETED],
                     words.n[AMT_INSERTED]);
        }
        amt_html(html, "</table>\n");
        amt_html_more(html, order.n, MAX_SPEAKERS, AMT_EVALUATION_FILE);
    }
    free(order.at);
}

static void put_confusions(const amt_trial *trial, amt_page *page) {
    const amt_confusion *all = trial->scores.confusions.at;
    const size_t n = trial->scores.confusions.n;
    if (!n)
        return;
    amt_buffer *html = amt_page_section(page, "confusions", "Confusions");
    amt_html_table(html, "Said|Heard|#Count|");
    for (const amt_confusion *each = all; each < all + AMT_MIN(n, MAX_CONFUSIONS); each++) {
        amt_html(html, "<tr><td>%.200s<td>%.200s<td class=n>%zu",
                 amt_trial_word(trial, each->pair.said, "\u2013"),
                 amt_trial_word(trial, each->pair.heard, "\u2013"), each->count);
        amt_html_bar(html, (double)each->count / (double)all->count, "good");
        amt_html(html, "\n");
    }
    amt_html(html, "</table>\n");
    amt_html_more(html, n, MAX_CONFUSIONS, AMT_EVALUATION_JSON);
}

static void put_sentence(const amt_trial *trial, const amt_sentence *sentence, amt_buffer *html) {
    const amt_counts words = sentence->score.of[AMT_WORDS];
    amt_html(html, "<tr><td>%.200s<td class=n>%zu of %zu<td>",
             amt_names_get(&trial->corpus->ids, sentence->utterance), amt_counts_errors(words),
             amt_counts_said(words));
    for (size_t i = 0; i < AMT_MIN(sentence->pairs.n, MAX_PAIRS); i++) {
        const amt_pair pair = sentence->pairs.at[i];
        amt_html(html, "<span class='pair%s'><bdi>%.100s</bdi><bdi>%.100s</bdi></span>",
                 amt_pair_edit(pair) == AMT_CORRECT ? "" : " wrong",
                 amt_trial_word(trial, pair.said, "\u2013"),
                 amt_trial_word(trial, pair.heard, "\u2013"));
    }
    amt_html(html, sentence->pairs.n > MAX_PAIRS ? " &hellip;\n" : "\n");
}

/* Those that were not decoded are among the problems, with their reasons. */
static void put_sentences(const amt_trial *trial, amt_page *page) {
    const amt_sentence *sentences = trial->scores.sentences.at;
    ranking order = {0};
    for (size_t i = 0; i < trial->scores.sentences.n; i++) {
        const size_t n_errors = amt_counts_errors(sentences[i].score.of[AMT_WORDS]);
        if (n_errors && amt_trial_problem(trial, &sentences[i]) < 0)
            AMT_PUSH(order, (ranked){(double)n_errors, i});
    }
    if (!order.n)
        return;
    qsort(order.at, order.n, sizeof *order.at, compare_ranked);
    amt_buffer *html = amt_page_section(page, "sentences", "Worst sentences");
    amt_html(html, "<div class=list>\n");
    amt_html_table(html, "Utterance|#Errors|Said, and under it what was heard");
    for (size_t i = 0; i < AMT_MIN(order.n, MAX_SENTENCES); i++)
        put_sentence(trial, &sentences[order.at[i].number], html);
    amt_html(html, "</table>\n</div>\n");
    amt_html_more(html, order.n, MAX_SENTENCES, AMT_EVALUATION_FILE);
    free(order.at);
}

void amt_trial_put_page(const amt_trial *trial, amt_page *page) {
    put_rates(&trial->scores, page);
    put_conditions(trial, amt_page_section(page, "test", "The test"));
    put_speakers(trial, page);
    put_confusions(trial, page);
    put_sentences(trial, page);
}
