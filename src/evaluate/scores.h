/* Counts of errors: by sentence, by speaker and in all. */
#ifndef AMTRAIN_EVALUATE_SCORES_H
#define AMTRAIN_EVALUATE_SCORES_H

#include "amtrain/base/names.h"
#include "edits.h"

typedef enum { AMT_WORDS, AMT_SENTENCES, AMT_CHARACTERS, AMT_N_MEASURES } amt_measure;

/* A sentence with any wrong word counts as substituted. */
typedef struct {
    size_t n[AMT_N_EDITS];
} amt_counts;

typedef struct {
    amt_counts of[AMT_N_MEASURES];
} amt_score;

size_t amt_counts_said(amt_counts counts);
size_t amt_counts_errors(amt_counts counts);

/* Errors per hundred said; NAN if nothing was said. */
double amt_counts_rate(amt_counts counts);

typedef struct {
    size_t utterance; /* in the corpus */
    uint32_t speaker;
    amt_indexes said, heard;
    amt_pairs pairs;
    amt_score score;
} amt_sentence;

typedef struct {
    amt_pair pair;
    size_t count, order; /* the second is that of their first appearance */
} amt_confusion;

/* Zeroed is empty. */
typedef struct {
    AMT_ARRAY(amt_sentence) sentences;

    /* From amt_scores_count. */
    amt_score total;
    AMT_ARRAY(amt_score) speakers;
    double intervals[AMT_N_MEASURES][2]; /* of the rates, at 95%; NAN for a single sentence */
    AMT_ARRAY(amt_confusion) confusions; /* the commonest first */
} amt_scores;

/* Appends the words' code points, in lower case and without spaces. */
void amt_put_characters(const amt_indexes *words, const amt_names *spellings, amt_indexes *codes);

/* Fills in all that follows from the sentences' speakers and their words, said and heard. */
void amt_scores_count(amt_scores *scores, const amt_names *spellings, int n_threads);
void amt_scores_free(amt_scores *scores);

#endif
