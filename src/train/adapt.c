/* Adapting a given model: MLLR, then MAP with its result as the prior. */
#include "amtrain/estimate/adapt.h"

#include "dataset.h"
#include "pass.h"
#include "publish.h"

/* With less speech, MAP moves the few senones that were heard and leaves their neighbours behind.
 */
enum { MAP_SECONDS = 60, MLLR_PASSES = 2, MAP_PASSES = 6 };

typedef struct {
    amt_session session;
    amt_model model, prior;
    amt_pass pass;
    amt_failures failures;
    uint32_t *units; /* of the given model's triphones */
    amt_buffer mllr, summary;
    bool has_mapped;
} adaptation;

static amt_status listen(adaptation *self, amt_error *error) {
    amt_session *session = &self->session;
    free(self->pass.sums->values);
    self->pass = (amt_pass){.model = &self->model};
    session->progress->pass++;
    session->work_now = 1;
    session->work_done = session->progress->passes;
    session->work_after = MLLR_PASSES + MAP_PASSES - session->work_done;
    return amt_pass_run(session, &session->settings, &self->pass, &self->failures, error);
}

static amt_status move_model(adaptation *self, amt_error *error) {
    static const char *const forms[] = {"no MLLR", "MLLR with a shift alone",
                                        "MLLR with a diagonal matrix", "MLLR with a full matrix"};
    const amt_settings *settings = &self->session.settings;
    const int method = settings->adapt.method;
    AMT_TRY(listen(self, error));
    const double before = self->session.progress->loglik_per_frame,
                 frames = amt_speech_frames(&self->model, self->pass.sums);
    const amt_mllr_form form =
        method == AMT_ADAPT_MAP ? AMT_MLLR_NONE : amt_mllr_form_for(&self->model, frames);
    const bool maps = method == AMT_ADAPT_AUTO ? frames >= MAP_SECONDS * settings->frontend.frate
                                               : method != AMT_ADAPT_MLLR;
    self->has_mapped = maps;
    if (!form && !maps)
        return AMT_FAIL(
            error,
            "there are only %.2f s of speech, which is too little to adapt to; give some sentences",
            frames / settings->frontend.frate);
    for (int i = 0; form && i < MLLR_PASSES; i++) {
        amt_adapt_mllr(&self->model, &self->prior, self->pass.sums, form, self->session.n_threads,
                       &self->mllr);
        AMT_TRY(listen(self, error));
    }
    if (form && maps) {
        amt_model_free(&self->prior);
        amt_model_copy(&self->prior, &self->model);
    }
    for (int i = 0; maps && i < MAP_PASSES; i++) {
        amt_adapt_map(&self->model, &self->prior, self->pass.sums, settings->adapt.inertia,
                      &settings->train);
        AMT_TRY(listen(self, error));
    }
    amt_put_format(
        &self->summary,
        "%.1f s of speech; %s, and %s; log-likelihood per frame %.3f before and %.3f after",
        frames / settings->frontend.frate, forms[form], maps ? "MAP" : "no MAP", before,
        self->session.progress->loglik_per_frame);
    amt_session_tell(&self->session, AMT_EVENT_NOTE, "%s", amt_buffer_text(&self->summary));
    amt_put_format(&self->summary, "\n");
    return AMT_OK;
}

/* The decoder's n-gram search gives one-phone words silence as their right context, so it is those
 * senones that must hear them. */
static void tie_one_phone_words(amt_model *model) {
    amt_tying *tying = &model->tying;
    for (size_t i = 0; i < tying->triphones.n; i++) {
        const amt_triphone heard =
            amt_forest_view(true, model->phones.silence, tying->triphones.at[i]);
        const uint32_t unit = amt_tying_find(tying, heard);
        tying->units.at[i] = unit >= (uint32_t)tying->n_phones ? unit : tying->units.at[i];
    }
}

static amt_status adapt(adaptation *self, const amt_run *run, amt_error *error) {
    amt_session *session = &self->session;
    AMT_TRY(amt_session_start(session, run, error));
    if (amt_settings_origin(&session->settings, "train.weight_floor") == AMT_FROM_DEFAULT)
        session->settings.train.weight_floor =
            AMT_LEAST_TIED_WEIGHT; /* which leaves the weights as they are */
    AMT_TRY(amt_dataset_load(session, &self->model, AMT_CEPSTRA_USED_ONCE, error));
    const amt_indexes *units = &self->model.tying.units;
    self->units = amt_duplicate(units->at, units->n, sizeof *self->units);
    if (session->settings.trees.one_phone_words)
        tie_one_phone_words(&self->model);
    amt_model_copy(&self->prior, &self->model);
    amt_session_stage(session, "adapt");
    AMT_TRY(move_model(self, error));
    /* PocketSphinx crashes on a PTM senone that no triphone uses. */
    for (size_t i = 0; i < units->n; i++)
        units->at[i] = self->units[i];
    amt_session_stage(session, "writing");
    AMT_TRY(amt_session_list_skipped(session, &self->failures, error));
    AMT_TRY(amt_file_replace(amt_path_join(run->out, AMT_ADAPTATION_FILE).text, &self->summary,
                             AMT_DURABLE, error));
    AMT_TRY(amt_publish(session, &self->model, (amt_heritage){true, !self->has_mapped}, error));
    const amt_path matrix = amt_path_join(run->out, "mllr_matrix");
    return self->mllr.n ? amt_file_replace(matrix.text, &self->mllr, AMT_DURABLE, error)
                        : amt_folder_remove(matrix.text, error);
}

amt_status amt_adapt(const amt_run *run, amt_error *error) {
    adaptation *self = amt_alloc(1, sizeof *self);
    const amt_status status = adapt(self, run, error);
    amt_session_free(&self->session);
    amt_model_free(&self->model);
    amt_model_free(&self->prior);
    amt_buffer_free(&self->mllr);
    amt_buffer_free(&self->summary);
    free(self->pass.sums->values);
    free(self->failures.at);
    free(self->units);
    free(self);
    return status;
}
