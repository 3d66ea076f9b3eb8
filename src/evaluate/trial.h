/* One evaluation under way, and its steps. */
#ifndef AMTRAIN_EVALUATE_TRIAL_H
#define AMTRAIN_EVALUATE_TRIAL_H

#include "amtrain/evaluate/evaluate.h"
#include "scores.h"

/* In the scratch folder. A sentence's samples are in NUMBER.raw. */
#define AMT_TRIAL_DICTIONARY "words.dic"
#define AMT_TRIAL_LANGUAGE_MODEL "words.lm"

typedef struct {
    const amt_evaluation *request;
    amt_corpus *corpus;
    amt_path scratch;
    int n_threads, sample_rate;
    amt_scores scores;          /* has a sentence for each utterance that has a transcript */
    double *seconds;            /* [sentence]; 0 for one that is not to be decoded */
    size_t n_entries;           /* in the decoder's dictionary */
    size_t n_failed, n_unknown; /* sentences that were not decoded; words said that have no entry */
} amt_trial;

/* Settles the sample rate, and writes the samples of each sentence that has them. */
amt_status amt_trial_write_samples(amt_trial *trial, amt_error *error);

/* Writes the dictionary, and the language model unless there is a grammar. */
amt_status amt_trial_write_language(amt_trial *trial, amt_error *error);

/* Gives each sentence what was heard, or its utterance a problem. */
amt_status amt_trial_decode(amt_trial *trial, amt_error *error);

/* Notes the phones for which the decoder's log says that it dropped entries. Fails if most went. */
amt_status amt_trial_check_phones(const amt_trial *trial, const char *log, amt_error *error);

/* Fails with the cause that the log gives, and keeps it in OUT. `status` is waitpid's. */
amt_status amt_trial_explain(const amt_trial *trial, const char *log, int status, amt_error *error);

void amt_trial_put_summary(const amt_trial *trial, amt_buffer *text);
void amt_trial_put_report(const amt_trial *trial, amt_buffer *text);
void amt_trial_put_json(const amt_trial *trial, amt_buffer *text);

/* What the test set is called: its list or its folder. */
static inline const char *amt_trial_test_set(const amt_trial *trial) {
    const amt_corpus_settings *files = &trial->corpus->files;
    return files->layout == AMT_LAYOUT_FOLDER ? files->audio.text : files->fileids.text;
}

/* Why the sentence was not decoded, among the corpus's problems; or -1. */
static inline int amt_trial_problem(const amt_trial *trial, const amt_sentence *sentence) {
    return trial->corpus->utterances.at[sentence->utterance].problem;
}

#endif
