/* What the jobs of one run share on rank 0. */
#ifndef AMTRAIN_TRAIN_SESSION_H
#define AMTRAIN_TRAIN_SESSION_H

#include "amtrain/corpus/corpus.h"
#include "amtrain/estimate/trees.h"
#include "amtrain/model/model.h"
#include "amtrain/train/train.h"
#include "cache.h"

/* An utterance that a pass could not align. Plain data. */
typedef struct {
    uint32_t utterance, outcome;
} amt_failure;

typedef AMT_ARRAY(amt_failure) amt_failures;

typedef struct {
    const amt_run *run;
    amt_progress *progress;
    amt_settings settings; /* with the front end resolved */
    bool has_frontend;     /* a model's, which the corpus must not change */
    amt_corpus corpus;
    int n_threads; /* for rank 0's own work between jobs */

    /* Set by amt_dataset_load. */
    amt_questions questions;
    amt_cache cache;
    amt_cached *cepstra; /* [utterance] */
    uint32_t *frames;    /* [utterance]; 0 if it is rejected */
    uint64_t n_frames;
    float mean_cepstrum[AMT_MAX_CEPSTRA], largest_cepstra[AMT_MAX_CEPSTRA];

    /* What takes a walk over all transcripts is kept. */
    amt_indexes triphones[2][2]; /* [all_pronunciations][optional_silence] */
    amt_buffer rivals;           /* amt_mmi_terms and the loop, during an `mmi` stage */

    bool *named; /* [utterance]: its skipping has been reported */

    /* For the time left, in units of one pass with single densities. */
    double work_done, work_now, work_after, seconds_per_unit;
} amt_session;

/* Enlists the cluster. Free the session either way. */
amt_status amt_session_start(amt_session *session, const amt_run *run, amt_error *error);
void amt_session_free(amt_session *session);

void amt_session_emit(const amt_session *session, amt_event event);
void amt_session_stage(amt_session *session, const char *name);
void amt_session_show_model(amt_session *session, const amt_model *model);
void amt_session_tell(amt_session *session, amt_event_kind kind, const char *format, ...)
    AMT_PRINTF(3);

/* Updates the estimates and lets the observer stop the run. */
amt_status amt_session_watch(amt_session *session, double fraction_of_job, amt_error *error);

/* Callbacks for a job over the utterances, whose context starts with a pointer to the session. */
const char *amt_job_utterance_name(void *context, size_t utterance);
amt_status amt_job_watch(void *context, double fraction, amt_error *error);

/* The rest is in skipped.c. An utterance is skipped if it is rejected or among `failures`. */

/* Lists those of `n` utterances whose outcome is not AMT_ALIGNED. */
void amt_failures_list(amt_failures *failures, const uint32_t *outcomes, size_t n);

/* False, with the reason in `error`, if they are more than train.max_skipped allows. Misfits do not
 * count, as the `align` stage has a limit of its own. */
bool amt_session_has_enough(amt_session *session, const amt_failures *failures, amt_error *error);

/* Names the new ones, and fails unless there are enough left. */
amt_status amt_session_count_skipped(amt_session *session, const amt_failures *failures,
                                     amt_error *error);

/* Writes OUT/skipped.tsv. */
amt_status amt_session_list_skipped(const amt_session *session, const amt_failures *failures,
                                    amt_error *error);

/* Tells the observer of the input's problems and, if there is an OUT, writes them there. */
amt_status amt_session_report_input(amt_session *session, amt_error *error);

#endif
