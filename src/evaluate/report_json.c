/* The results for programs. */
#include <math.h>

#include "amtrain/report/json.h"
#include "trial.h"

static const char *const measures[] = {"words", "sentences", "characters"};

/* Null for "". A file's name need not be UTF-8, which JSON is; it then has escapes. */
static json_t *text_of(const char *text) {
    json_t *string = *text ? json_string(text) : json_null();
    return string ? string : amt_json_visible(text);
}

static json_t *number_of(double value) {
    return isnan(value) ? json_null() : json_real(value);
}

static json_t *word_of(const amt_trial *trial, uint32_t word) {
    return text_of(amt_trial_word(trial, word, ""));
}

static json_t *counts_of(const amt_score *score, amt_measure measure) {
    static const char *const edits[] = {"correct", "substitutions", "deletions", "insertions"};
    const amt_counts counts = score->of[measure];
    json_t *object = json_pack("{so sI sI}", "error_percent", number_of(amt_counts_rate(counts)),
                               "errors", (json_int_t)amt_counts_errors(counts), "total",
                               (json_int_t)amt_counts_said(counts));
    for (int edit = 0; edit < (measure == AMT_SENTENCES ? 1 : AMT_N_EDITS); edit++)
        json_object_set_new(object, edits[edit], json_integer((json_int_t)counts.n[edit]));
    return object;
}

static json_t *speakers_of(const amt_trial *trial) {
    json_t *list = json_array();
    for (size_t i = 0; i < trial->scores.speakers.n; i++) {
        const amt_score *score = &trial->scores.speakers.at[i];
        if (!amt_counts_said(score->of[AMT_SENTENCES]))
            continue;
        json_t *speaker =
            json_pack("{so}", "speaker", text_of(amt_names_get(&trial->corpus->speakers, i)));
        for (amt_measure measure = 0; measure < AMT_N_MEASURES; measure++)
            json_object_set_new(speaker, measures[measure], counts_of(score, measure));
        json_array_append_new(list, speaker);
    }
    return list;
}

static json_t *confusions_of(const amt_trial *trial) {
    json_t *list = json_array();
    AMT_EACH (const amt_confusion, each, trial->scores.confusions)
        json_array_append_new(list, json_pack("{so so sI}", "said", word_of(trial, each->pair.said),
                                              "heard", word_of(trial, each->pair.heard), "count",
                                              (json_int_t)each->count));
    return list;
}

static json_t *utterance_of(const amt_trial *trial, const amt_sentence *sentence) {
    const amt_corpus *corpus = trial->corpus;
    amt_error failure = {""};
    if (amt_trial_problem(trial, sentence) >= 0)
        amt_problem_describe(corpus->problems, (size_t)amt_trial_problem(trial, sentence),
                             &failure);
    json_t *pairs = json_array();
    AMT_EACH (const amt_pair, pair, sentence->pairs)
        json_array_append_new(
            pairs, json_pack("[oo]", word_of(trial, pair->said), word_of(trial, pair->heard)));
    return json_pack("{so so so so so so}", "id",
                     text_of(amt_names_get(&corpus->ids, sentence->utterance)), "speaker",
                     text_of(amt_names_get(&corpus->speakers, sentence->speaker)), "failure",
                     text_of(failure.message), "words", counts_of(&sentence->score, AMT_WORDS),
                     "characters", counts_of(&sentence->score, AMT_CHARACTERS), "alignment", pairs);
}

static json_t *conditions_of(const amt_trial *trial) {
    const amt_evaluate_settings *settings = &trial->request->settings->evaluate;
    return json_pack("{so so so so so so si sf sf sf sf}", "model", text_of(trial->request->model),
                     "test_set", text_of(amt_trial_test_set(trial)), "dictionary",
                     text_of(trial->corpus->files.dictionary.text), "language_model",
                     text_of(settings->language_model.text), "grammar",
                     text_of(settings->grammar.text), "decoder", text_of(settings->decoder.text),
                     "sample_rate", trial->sample_rate, "language_weight",
                     settings->language_weight, "insertion_penalty", settings->insertion_penalty,
                     "beam", settings->beam, "word_beam", settings->word_beam);
}

void amt_trial_put_json(const amt_trial *trial, amt_buffer *text) {
    const amt_scores *scores = &trial->scores;
    json_t *root = json_pack("{so}", "conditions", conditions_of(trial)),
           *utterances = json_array();
    for (amt_measure measure = 0; measure < AMT_N_MEASURES; measure++) {
        json_t *counts = counts_of(&scores->total, measure);
        json_object_set_new(counts, "interval",
                            json_pack("[oo]", number_of(scores->intervals[measure][0]),
                                      number_of(scores->intervals[measure][1])));
        json_object_set_new(root, measures[measure], counts);
    }
    AMT_EACH (const amt_sentence, sentence, scores->sentences)
        json_array_append_new(utterances, utterance_of(trial, sentence));
    json_t *rest =
        json_pack("{sI sI sI so so so}", "unknown_words", (json_int_t)trial->n_unknown,
                  "utterances_failed", (json_int_t)trial->n_failed, "utterances_untranscribed",
                  (json_int_t)(trial->corpus->utterances.n - scores->sentences.n), "speakers",
                  speakers_of(trial), "confusions", confusions_of(trial), "utterances", utterances);
    json_object_update_new(root, rest);
    amt_json_put(root, JSON_INDENT(1) | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(10), text);
    json_decref(root);
}
