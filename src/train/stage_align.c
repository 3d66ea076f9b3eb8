/* The `align` stage: leaves utterances whose transcripts do not fit out of all later passes. */
#include <math.h>

#include "pass.h"
#include "stages.h"

/* More misfits than this say more about the noise or the model than about the transcripts. */
#define MAX_DROPPED_SHARE 0.15

typedef struct {
    float shortfall;
    uint32_t utterance;
} suspect;

typedef struct {
    const amt_session *session;
    AMT_ARRAY(suspect) suspects;
} inquiry;

/* A long recording stays, as the passes leave out just its misfits. */
static void add_suspect(inquiry *self, size_t utterance, float shortfall) {
    if (shortfall > 0 && self->session->frames[utterance] <= AMT_LONG_FRAMES)
        AMT_PUSH(self->suspects, (suspect){shortfall, (uint32_t)utterance});
}

static amt_status take_misfits(void *context, size_t utterance, amt_reader rest, amt_error *error) {
    (void)error;
    const amt_alignment found = amt_alignment_of(rest);
    add_suspect(context, utterance, amt_alignment_shortfall(&found));
    return AMT_OK;
}

static int worst_first(const void *a, const void *b) {
    const suspect *x = a, *y = b;
    return x->shortfall != y->shortfall
               ? (x->shortfall < y->shortfall) - (x->shortfall > y->shortfall)
               : (x->utterance > y->utterance) - (x->utterance < y->utterance);
}

/* It never drops so many that the run would fail for it. */
static void drop_worst(amt_session *session, inquiry *self, amt_failures *failures) {
    const size_t n = session->corpus.utterances.n;
    const double room = session->settings.train.max_skipped * (double)n -
                        (double)session->progress->utterances_skipped;
    const size_t n_dropped = (size_t)fmax(
        fmin(fmin(room / 2, MAX_DROPPED_SHARE * (double)n), (double)self->suspects.n), 0);
    uint32_t *outcomes = amt_alloc(n, sizeof *outcomes);
    AMT_EACH (const amt_failure, failure, *failures)
        outcomes[failure->utterance] = failure->outcome;
    if (self->suspects.n)
        qsort(self->suspects.at, self->suspects.n, sizeof(suspect), worst_first);
    for (size_t i = 0; i < n_dropped; i++)
        outcomes[self->suspects.at[i].utterance] = AMT_MISFIT;
    amt_failures_list(failures, outcomes, n);
    free(outcomes);
    if (n_dropped < self->suspects.n)
        amt_session_tell(session, AMT_EVENT_FAULT,
                         "%zu transcripts do not fit their speech, and only the worst %zu are left "
                         "out; `amtrain align` lists them all",
                         self->suspects.n, n_dropped);
}

static amt_status step_align(amt_session *session, const amt_settings *settings,
                             amt_training *training, amt_error *error) {
    inquiry self = {.session = session};
    session->progress->pass = 1;
    amt_status status = amt_pass_align(session, settings, &training->model, take_misfits, &self,
                                       &training->failures, error);
    if (status == AMT_OK) {
        AMT_EACH (const amt_failure, failure, training->failures)
            add_suspect(&self, failure->utterance, failure->outcome == AMT_NO_PATH ? INFINITY : 0);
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
