/* One pass with a given model, as SphinxTrain's bw. */
#include "amtrain/estimate/update.h"

#include "dataset.h"
#include "pass.h"

typedef struct {
    amt_session session;
    amt_model model;
    amt_pass pass;
    amt_failures failures;
} accumulation;

static amt_status accumulate(accumulation *self, const amt_run *run, amt_error *error) {
    amt_session *session = &self->session;
    AMT_TRY(amt_session_start(session, run, error));

    AMT_TRY(amt_dataset_load(session, &self->model, AMT_CEPSTRA_USED_ONCE, error));
    amt_session_stage(session, "accumulate");
    session->progress->pass = 1;
    session->work_now = 1;
    self->pass.model = &self->model;
    AMT_TRY(amt_pass_run(session, &session->settings, &self->pass, &self->failures, error));
    AMT_TRY(amt_session_list_skipped(session, &self->failures, error));
    return amt_counts_write(&self->model, self->pass.sums, run->out, error);
}

amt_status amt_accumulate(const amt_run *run, amt_error *error) {
    accumulation *self = amt_alloc(1, sizeof *self);
    const amt_status status = accumulate(self, run, error);
    amt_session_free(&self->session);
    amt_model_free(&self->model);
    free(self->pass.sums->values);
    free(self->failures.at);
    free(self);
    return status;
}
