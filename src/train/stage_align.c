/* The `align` stage: leaves utterances whose transcripts do not fit out of all later passes. */

#include "pass.h"
#include "stages.h"

/* More misfits than this say more about the noise or the model than about the transcripts. */
#define MAX_DROPPED_SHARE 0.15

typedef struct {
    const amt_session *session;
    AMT_ARRAY(amt_suspect) suspects;
} inquiry;

/* A long recording stays, as the passes leave out just its misfits. */
static amt_status take_misfits(void *context, size_t utterance, amt_reader rest, amt_error *error) {
    (void)error;
    inquiry *self = context;
    const amt_alignment found = amt_alignment_of(rest);
    if (found.n_misfits && self->session->frames[utterance] <= AMT_LONG_FRAMES)
        AMT_PUSH(self->suspects, (amt_suspect){amt_alignment_shortfall(&found), utterance});
    return AMT_OK;
}

/* One that has no path now would only be tried again in vain. */
static void drop_worst(amt_session *session, inquiry *self, amt_failures *failures) {
    const size_t n = session->corpus.utterances.n;
    const size_t n_dropped = AMT_MIN((size_t)(MAX_DROPPED_SHARE * (double)n), self->suspects.n);
    uint32_t *outcomes = amt_alloc(n, sizeof *outcomes);
    AMT_EACH (const amt_failure, failure, *failures)
        outcomes[failure->utterance] =
            failure->outcome == AMT_NO_PATH &&
                    session->frames[failure->utterance] <= AMT_LONG_FRAMES
                ? AMT_MISFIT
                : failure->outcome;
    if (self->suspects.n)
        qsort(self->suspects.at, self->suspects.n, sizeof(amt_suspect), amt_suspects_compare);
    for (size_t i = 0; i < n_dropped; i++)
        outcomes[self->suspects.at[i].place] = AMT_MISFIT;
    amt_failures_list(failures, outcomes, n);
    free(outcomes);
    if (n_dropped < self->suspects.n)
        amt_session_tell(session, AMT_EVENT_FAULT,
                         "%zu transcripts do not fit their speech, of which %zu are left out; "
                         "`amtrain align` lists them all",
                         self->suspects.n, n_dropped);
}

static amt_status step_align(amt_session *session, const amt_settings *settings,
                             amt_training *training, amt_error *error) {
    inquiry self = {.session = session};
    session->progress->pass = 1;
    amt_status status = amt_pass_align(session, settings, &training->model, take_misfits, &self,
                                       &training->failures, error);
    if (status == AMT_OK) {
        drop_worst(session, &self, &training->failures);
        status = amt_session_count_skipped(session, &training->failures, error);
    }
    free(self.suspects.at);
    training->position.done = status == AMT_OK;
    return status;
}

static double work_of_align(const amt_settings *settings, amt_position position) {
    (void)settings, (void)position;
    return 2;
}

const amt_stage_kind amt_stage_align = {"align", AMT_SHAPES_PASSES, step_align, work_of_align};
