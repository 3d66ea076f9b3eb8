/* The convergence loop: steps through the recipe's stages, saving as it goes. */
#include "amtrain/base/threads.h"
#include "amtrain/estimate/update.h"
#include "checkpoint.h"
#include "dataset.h"
#include "publish.h"
#include "size.h"
#include "stages.h"
#include "transcripts.h"

typedef struct {
    amt_session session;
    amt_training training;
    amt_checkpoints checkpoints;
    amt_settings during;                  /* the current stage's settings */
    double work_from[AMT_MAX_STAGES + 1]; /* expected, from the start of each stage to the end */
} trainer;

static const amt_stage_kind *enter_stage(trainer *self, uint32_t stage) {
    amt_session *session = &self->session;
    amt_settings_for_stage(&session->settings, (int)stage, &self->during);
    amt_size_resolve(session, &self->during);
    /* So that a larger model.densities does not redo the stages that stop short of it. */
    if (self->during.train.max_densities)
        self->during.model.densities =
            AMT_MIN(self->during.model.densities, self->during.train.max_densities);
    return amt_stage_find(session->settings.stages[stage].name);
}

/* Takes each stage's fingerprint, and estimates its work. */
static void survey_stages(trainer *self) {
    const int n_stages = self->checkpoints.n_stages = self->session.settings.n_stages;
    amt_buffer given = {0};
    if (self->session.run->model)
        amt_model_put(&self->training.model, &given);
    uint64_t fingerprint = amt_dataset_digest(&self->session);
    fingerprint = given.n ? amt_digest(fingerprint, given.at, given.n) : fingerprint;
    amt_buffer_free(&given);
    for (int stage = 0; stage < n_stages; stage++) {
        const amt_stage_kind *kind = enter_stage(self, (uint32_t)stage);
        amt_buffer text = {0};
        amt_put_string(&text, kind->name);
        amt_settings_put_values(
            &self->during, kind->scopes | (stage ? 0 : AMT_SHAPES_FEATURES | AMT_SHAPES_TOPOLOGY),
            &text);
        if (kind == &amt_stage_trees)
            AMT_PUT_ARRAY(&text, self->session.questions);
        for (size_t u = 0; kind == &amt_stage_mmi && u < self->session.corpus.utterances.n; u++)
            amt_put_u32(&text, self->session.corpus.utterances.at[u].speaker);
        fingerprint = self->checkpoints.fingerprints[stage] =
            amt_digest(fingerprint, text.at, text.n);
        amt_buffer_free(&text);
        for (int earlier = 0; earlier <= stage; earlier++)
            self->work_from[earlier] += kind->work_left(&self->during, (amt_position){0});
    }
}

static amt_status take_step(trainer *self, const amt_stage_kind *kind, amt_error *error) {
    amt_session *session = &self->session;
    amt_position *position = &self->training.position;
    const double left =
        kind->work_left(&self->during, *position) + self->work_from[position->stage + 1];
    session->work_now =
        kind == &amt_stage_mmi
            ? AMT_MMI_WORK * amt_stage_pass_work((uint32_t)self->during.model.densities)
            : amt_stage_pass_work(position->width);
    session->work_after = AMT_MAX(left - session->work_now, 0);
    session->work_done = AMT_MAX(session->work_done, self->work_from[0] - left);
    AMT_TRY(amt_session_watch(session, 0, error));

    const double began = amt_now();
    AMT_TRY(kind->step(session, &self->during, &self->training, error));
    if (position->passes != (uint32_t)session->progress->passes) {
        const double pace = (amt_now() - began) / session->work_now;
        session->seconds_per_unit =
            session->seconds_per_unit > 0 ? (session->seconds_per_unit + pace) / 2 : pace;
        session->work_done += session->work_now;
        position->passes = (uint32_t)session->progress->passes;
        position->frames = session->progress->frames;
        position->loglik_per_frame = session->progress->loglik_per_frame;
    }
    return amt_checkpoints_save(&self->checkpoints, &self->training, position->done, error);
}

static amt_status run_stages(trainer *self, amt_error *error) {
    amt_position *position = &self->training.position;
    for (uint32_t stage = position->stage + position->done;
         stage < (uint32_t)self->session.settings.n_stages; stage++) {
        if (position->done)
            *position = (amt_position){.stage = stage,
                                       .passes = position->passes,
                                       .frames = position->frames,
                                       .loglik_per_frame = position->loglik_per_frame};
        const amt_stage_kind *kind = enter_stage(self, stage);
        position->done = amt_stage_is_idle(kind, &self->during);
        if (position->done)
            continue;
        self->session.progress->step = (int)stage + 1;
        amt_session_stage(&self->session, kind->name);
        while (!position->done)
            AMT_TRY(take_step(self, kind, error));
    }
    return AMT_OK;
}

static amt_status show_position(trainer *self, amt_error *error) {
    amt_progress *progress = self->session.progress;
    const amt_position *position = &self->training.position;
    progress->passes = (int)position->passes;
    progress->frames = position->passes ? position->frames : self->session.n_frames;
    progress->loglik_per_frame = position->loglik_per_frame;
    amt_session_show_model(&self->session, &self->training.model);
    return amt_session_count_skipped(&self->session, &self->training.failures, error);
}

static amt_status prepare(trainer *self, amt_error *error) {
    amt_session *session = &self->session;
    amt_settings *settings = &session->settings;
    AMT_TRY(amt_dataset_load(session, &self->training.model, AMT_CEPSTRA_KEPT, error));
    for (int s = 0; s < self->training.model.space.n_streams; s++)
        amt_mixtures_unpad(amt_model_stream(&self->training.model, s));
    survey_stages(self);
    amt_session_tell(session, AMT_EVENT_NOTE,
                     "%zu utterances, %.2f hours, %d phones in %zu contexts; aiming at %d senones "
                     "of %d densities",
                     session->progress->utterances_used,
                     (double)session->n_frames / settings->frontend.frate / 3600,
                     session->corpus.dictionary.phones.n,
                     amt_transcripts_triphones(session, &settings->search)->n,
                     self->during.model.triphones ? self->during.model.senones : 0,
                     self->during.model.densities);
    AMT_TRY(amt_checkpoints_resume(&self->checkpoints, session, &self->training, error));
    AMT_TRY(show_position(self, error));
    amt_session_emit(session, (amt_event){.kind = AMT_EVENT_RESUME});
    return AMT_OK;
}

/* However the stages end, the passes that are complete are saved. */
static amt_status train_and_save(trainer *self, amt_error *error) {
    const amt_status status = run_stages(self, error);
    amt_error later;
    amt_error *cause = status == AMT_FAILED ? &later : error;
    const amt_status saved = amt_checkpoints_save(&self->checkpoints, &self->training, true, cause);
    AMT_TRY(amt_checkpoints_finish(&self->checkpoints, cause));
    AMT_TRY(saved);
    if (status != AMT_FAILED)
        AMT_TRY(show_position(self, error));
    return status;
}

/* Audio to be recognised will have zeros where the corpus had them, and no pass has seen any. */
static void cover_zeros(const amt_session *session, amt_model *model) {
    const amt_frontend_settings *frontend = &session->settings.frontend;
    if (!session->corpus.problems->counts[AMT_NOTE_ZEROS] || frontend->varnorm)
        return;
    float zeros[AMT_MAX_CEPSTRA];
    amt_frontend_silence(frontend, zeros);
    for (int c = 0; c < frontend->ncep && frontend->cmn == AMT_CMN_BATCH; c++)
        zeros[c] -= session->mean_cepstrum[c];
    amt_cover_zeros(model, zeros);
}

static amt_status train(trainer *self, const amt_run *run, amt_error *error) {
    amt_session *session = &self->session;
    AMT_TRY(amt_session_start(session, run, error));
    AMT_TRY(prepare(self, error));
    AMT_TRY(train_and_save(self, error));
    session->progress->step = AMT_MAX_STAGES + 1;
    amt_session_stage(session, "writing");
    AMT_TRY(amt_session_list_skipped(session, &self->training.failures, error));
    cover_zeros(session, &self->training.model);
    AMT_TRY(amt_publish(session, &self->training.model, (amt_heritage){0}, error));
    return amt_publish_dictionary(session, AMT_DECODING_DICTIONARY, error);
}

amt_status amt_train(const amt_run *run, amt_error *error) {
    trainer *self = amt_alloc(1, sizeof *self);
    const amt_status status = train(self, run, error);
    amt_training_free(&self->training);
    amt_session_free(&self->session);
    free(self);
    return status;
}
