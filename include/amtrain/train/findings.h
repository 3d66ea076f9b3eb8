/* What a run has found out about its corpus, kept for its report. */
#ifndef AMTRAIN_TRAIN_FINDINGS_H
#define AMTRAIN_TRAIN_FINDINGS_H

#include "amtrain/corpus/corpus.h"

/* The whole tables, in OUT. */
#define AMT_SKIPPED_FILE "skipped.tsv"
#define AMT_SUSPECTS_FILE "suspects.tsv"
#define AMT_UNKNOWN_WORDS_FILE "unknown-words.tsv"

enum { AMT_MAX_LISTED = 20 };

/* The first rows of a table, as lines with tabs. Zeroed is empty. */
typedef struct {
    amt_buffer rows;
    size_t n; /* in the whole table */
} amt_listing;

/* Counts a row, and says whether there is room to append it to `rows`. */
static inline bool amt_listing_admits(amt_listing *listing) {
    return listing->n++ < AMT_MAX_LISTED;
}

/* Lists the lines of a table, but for its heading. */
void amt_listing_fill(amt_listing *listing, const amt_buffer *table);

typedef struct {
    uint32_t senone, phone, state;
    double frames;
} amt_senone_frames;

/* How the frames of one pass fell. */
typedef struct {
    int pass; /* among all; 0 if none has been counted */
    amt_phones phones;
    double phone_frames[AMT_MAX_PHONES];
    AMT_ARRAY(amt_senone_frames) senones; /* those that are trained; none in alignment */
} amt_census;

/* A kind of problem; or, after those, one of the ways in which aligning fails. */
enum { AMT_N_SKIP_CAUSES = AMT_N_PROBLEM_KINDS + 8 };

/* Zeroed is empty. */
typedef struct {
    bool has_input;        /* whether the corpus has been read */
    amt_settings settings; /* since then, those in force */
    double speech_seconds;
    amt_listing skipped[AMT_N_SKIP_CAUSES]; /* utterance, reason */
    amt_listing suspects, unknown_words;    /* as in their files */
    bool has_suspects;                      /* whether they have been looked for */
    amt_census census;
} amt_findings;

void amt_findings_note_input(amt_findings *findings, const amt_settings *settings,
                             const amt_corpus *corpus);
void amt_findings_free(amt_findings *findings);

#endif
