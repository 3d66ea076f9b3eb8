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
void amt_trial_put_page(const amt_trial *trial, amt_page *page);

/* What people are told that these are. The test set is its list or its folder. */
const char *amt_trial_test_set(const amt_trial *trial);
const char *amt_trial_language(const amt_trial *trial);
const char *amt_trial_speaker(const amt_trial *trial, size_t speaker);

/* Its spelling; or `nothing`, for AMT_NOTHING. */
const char *amt_trial_word(const amt_trial *trial, uint32_t word, const char *nothing);

/* Why the sentence was not decoded, among the corpus's problems; or -1. */
int amt_trial_problem(const amt_trial *trial, const amt_sentence *sentence);

/* Something that the rates were affected by, and how often. */
typedef struct {
    const char *text;
    size_t count;
} amt_warning;

enum { AMT_MAX_WARNINGS = 3 };

/* Returns how many there are. */
size_t amt_trial_warnings(const amt_trial *trial, amt_warning warnings[AMT_MAX_WARNINGS]);

#endif
