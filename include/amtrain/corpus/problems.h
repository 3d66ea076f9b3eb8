/* All that is wrong with the input, or worth saying about it, gathered for one report. */
#ifndef AMTRAIN_CORPUS_PROBLEMS_H
#define AMTRAIN_CORPUS_PROBLEMS_H

#include "amtrain/base/buffer.h"

/* In the report's order. */
typedef enum {
    /* Errors: training does not start. */
    AMT_BAD_SETTING,
    AMT_BAD_FILE,
    AMT_BAD_PERL,
    AMT_BAD_LINE,
    AMT_BAD_ENTRY,
    AMT_BAD_PHONE,
    AMT_BAD_PAIRING,
    AMT_BAD_PIPE,
    AMT_BAD_WORD,
    AMT_BAD_SHORTEN,
    AMT_BAD_SIZE,
    AMT_BAD_CORPUS,
    /* The utterance is skipped. */
    AMT_SKIP_MISSING,
    AMT_SKIP_UNREADABLE,
    AMT_SKIP_EMPTY,
    AMT_SKIP_TRUNCATED,
    AMT_SKIP_SILENT,
    AMT_SKIP_OUTSIDE,
    AMT_SKIP_SHORT,
    AMT_SKIP_UNTRANSCRIBED,
    AMT_SKIP_WORD,
    AMT_SKIP_UNDECODED,
    /* Notes. */
    AMT_NOTE_GARBAGE,
    AMT_NOTE_UNKNOWN,
    AMT_NOTE_UNSAYABLE,
    AMT_NOTE_UNHEARD,
    AMT_NOTE_MATCHED,
    AMT_NOTE_UNSPOKEN,
    AMT_NOTE_UNRECORDED,
    AMT_NOTE_REPEATED,
    AMT_NOTE_LONG,
    AMT_NOTE_NARROW,
    AMT_NOTE_ZEROS,
    AMT_NOTE_RESAMPLED,
    AMT_NOTE_MIXED,
    AMT_NOTE_LOSSY,
    AMT_NOTE_NO_EFFECT,
    AMT_NOTE_SETTINGS,
    AMT_N_PROBLEM_KINDS
} amt_problem_kind;

typedef struct {
    size_t text; /* where it starts in `texts` */
    amt_problem_kind kind;
} amt_problem;

/* Zeroed is empty. */
typedef struct {
    AMT_ARRAY(amt_problem) all;
    amt_buffer texts;
    size_t counts[AMT_N_PROBLEM_KINDS];
    size_t n_errors;
} amt_problems;

void amt_problems_free(amt_problems *problems);

/* The text gives the place and the particulars; the kind has the cure. Returns its number. */
int amt_problem_add(amt_problems *problems, amt_problem_kind kind, const char *format, ...)
    AMT_PRINTF(3);

/* One problem, with its cure, as a message. */
void amt_problem_describe(const amt_problems *problems, size_t number, amt_error *description);

/* Fails with the first error, if there is any. */
amt_status amt_problems_judge(const amt_problems *problems, amt_error *error);

/* Appends the report: grouped by kind, with at most `per_kind` of each, and nothing invisible. */
void amt_problems_put(const amt_problems *problems, size_t per_kind, amt_buffer *text);

#endif
