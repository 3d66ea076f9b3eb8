/* The `lda` and `mllt` stages: one pass each. */
#include "amtrain/estimate/transform.h"
#include "pass.h"
#include "stages.h"

static amt_status gather(amt_session *session, const amt_settings *settings, amt_training *training,
                         const amt_space *raw, amt_scatter *scatter, amt_error *error) {
    const amt_model *model = &training->model;
    const amt_space *space = raw ? raw : &model->space;
    scatter->layout = amt_scatter_layout_of(space, session->largest_cepstra, session->n_frames,
                                            model->tying.n_senones, raw);
    amt_buffer more = {0};
    AMT_PUT(&more, scatter->layout);
    amt_space_put(space, &more);
    amt_pass pass = {.type = &amt_scatter_job,
                     .model = model,
                     .more = amt_reader_of(more.at, more.n),
                     .n_sums = amt_scatter_size(&scatter->layout)};
    session->progress->pass = 1;
    const amt_status status = amt_pass_deal(session, settings, &pass, &training->failures, error);
    scatter->values = pass.sums->values;
    amt_buffer_free(&more);
    return status;
}

static amt_status transform(amt_session *session, const amt_settings *settings,
                            amt_training *training, const amt_space *raw, amt_error *error) {
    amt_scatter scatter = {0};
    if (!raw && training->model.space.feat == AMT_FEAT_S2_4X)
        return AMT_FAIL(error,
                        "PocketSphinx cannot transform s2_4x; put an `lda` stage before `mllt`");
    const amt_status status = gather(session, settings, training, raw, &scatter, error);
    if (status == AMT_OK && raw)
        amt_lda(&training->model, &scatter, *raw, AMT_MIN(settings->model.dimensions, raw->n_dims));
    else if (status == AMT_OK)
        amt_mllt(&training->model, &scatter, &settings->train, session->n_threads);
    free(scatter.values);
    training->position.done = status == AMT_OK;
    return status;
}

static amt_status step_lda(amt_session *session, const amt_settings *settings,
                           amt_training *training, amt_error *error) {
    const amt_space raw =
        amt_space_raw(amt_feat_for_lda(settings->frontend.feat), settings->frontend.ncep);
    return transform(session, settings, training, &raw, error);
}

static amt_status step_mllt(amt_session *session, const amt_settings *settings,
                            amt_training *training, amt_error *error) {
    return transform(session, settings, training, NULL, error);
}

static double work_of_transform(const amt_settings *settings, amt_position position) {
    (void)settings, (void)position;
    return 2;
}

const amt_stage_kind amt_stage_lda = {"lda", AMT_SHAPES_PASSES | AMT_SHAPES_TRANSFORM, step_lda,
                                      work_of_transform};
const amt_stage_kind amt_stage_mllt = {"mllt", AMT_SHAPES_PASSES, step_mllt, work_of_transform};
