/* A model's error rates on a test set, by way of PocketSphinx. */
#ifndef AMTRAIN_EVALUATE_EVALUATE_H
#define AMTRAIN_EVALUATE_EVALUATE_H

#include "amtrain/corpus/corpus.h"
#include "amtrain/report/page.h"

/* In OUT, beside AMT_EVALUATION_FILE. The log is kept only when the decoder fails. */
#define AMT_EVALUATION_JSON "evaluation.json"
#define AMT_EVALUATION_LOG "evaluation.log"

/* The report's name in an OUT where another command's report must stay. */
#define AMT_EVALUATION_PAGE "evaluation.html"

typedef struct {
    const amt_settings *settings;
    amt_corpus *corpus; /* from amt_test_set_read; its problems gain those of decoding */
    const char *model, *out;
    /* Called often, on the caller's thread. Any status but AMT_OK ends the work. */
    amt_status (*watch)(void *context, const char *stage, double fraction, amt_error *error);
    void *context;
} amt_evaluation;

/* Writes the results in OUT, which the caller has claimed. If it succeeds, it also appends a few
 * lines to `summary`, and its sections to `page`. */
amt_status amt_evaluate(const amt_evaluation *evaluation, amt_buffer *summary, amt_page *page,
                        amt_error *error);

#endif
