/* The stages that repeat maximum-likelihood passes: `monophones`, `untied` and `mixtures`. */
#include "amtrain/estimate/tied.h"
#include "amtrain/estimate/update.h"
#include "pass.h"
#include "stages.h"
#include "transcripts.h"

enum { USUAL_PASSES = 5 };

/* The first `n_extra` passes do not count towards convergence. */
static amt_status reestimate(amt_session *session, const amt_settings *settings,
                             amt_training *training, uint32_t horizon, int n_extra,
                             amt_error *error) {
    const amt_train_settings *train = &settings->train;
    amt_position *position = &training->position;
    amt_pass pass = {.model = &training->model, .horizon = horizon};
    session->progress->pass = (int)position->pass + 1;
    const amt_status status = amt_pass_run(session, settings, &pass, &training->failures, error);
    if (status == AMT_OK) {
        amt_update(&training->model, pass.sums, train, session->n_threads);
        const double gain = session->progress->loglik_per_frame - position->loglik_per_frame;
        const int n = (int)++position->pass - n_extra;
        position->settled = n >= train->max_passes ||
                            (n >= AMT_MAX(train->min_passes, 2) && gain <= train->convergence);
    }
    free(pass.sums->values);
    return status;
}

/* A flat start cannot find its way through a long recording. Passes see ever more of its beginning.
 * Returns how many frames; 0 once all. */
static uint32_t horizon_at(const amt_session *session, int pass) {
    enum { FIRST_HORIZON = 1000, STEADY_PASSES = 6 };
    uint32_t longest = 0, horizon = FIRST_HORIZON;
    for (size_t u = 0; u < session->corpus.utterances.n; u++)
        longest = AMT_MAX(longest, session->frames[u]);
    for (int i = STEADY_PASSES; i <= pass && horizon < longest; i++)
        horizon += horizon / (horizon < 4 * AMT_LONG_FRAMES ? 4 : 1);
    return !session->run->model && longest > AMT_LONG_FRAMES && horizon < longest ? horizon : 0;
}

static amt_status start_flat(amt_session *session, const amt_settings *settings,
                             amt_training *training, amt_error *error) {
    const amt_space space =
        amt_space_raw(amt_feat_at_start(settings->frontend.feat), settings->frontend.ncep);
    amt_sums sums;
    AMT_TRY(amt_pass_moments(session, settings, &space, &sums, error));
    amt_model_free(&training->model);
    amt_model_init(&training->model, &session->corpus.dictionary.phones, &settings->model, space);
    amt_flat_start(&training->model, &sums, &settings->train);
    free(sums.values);
    training->position.width = 1;
    return AMT_OK;
}

/* From the CI senones of a given model. */
static amt_status start_warm(amt_training *training) {
    amt_tying base;
    amt_tying_init(&base, training->model.phones.n, training->model.tying.n_states);
    amt_tying_finish(&base);
    amt_model_retie(&training->model, &base);
    training->position.width = 1;
    return AMT_OK;
}

static amt_status step_monophones(amt_session *session, const amt_settings *settings,
                                  amt_training *training, amt_error *error) {
    amt_position *position = &training->position;
    if (!position->width)
        return session->run->model ? start_warm(training)
                                   : start_flat(session, settings, training, error);
    int n_extra = 0;
    while (horizon_at(session, n_extra))
        n_extra++;
    const amt_status status = reestimate(session, settings, training,
                                         horizon_at(session, (int)position->pass), n_extra, error);
    position->done = position->settled;
    return status;
}

static amt_status step_untied(amt_session *session, const amt_settings *settings,
                              amt_training *training, amt_error *error) {
    if (training->position.width) {
        AMT_TRY(reestimate(session, settings, training, 0, 0, error));
        training->position.done = training->position.settled;
        return AMT_OK;
    }
    amt_tying untied;
    amt_transcripts_untied(session, &settings->search, training->model.tying.n_states, &untied);
    training->model.forest.nodes.n = 0;
    amt_model_retie(&training->model, &untied);
    training->position.width = 1;
    return AMT_OK;
}

/* K-means makes the codebooks this large, and splitting does the rest. */
static uint32_t first_width(const amt_settings *settings) {
    return amt_stage_ties_gaussians(settings)
               ? AMT_MAX((uint32_t)settings->model.densities / 4, AMT_TOP_N)
               : 1;
}

static size_t count_densities(const amt_model *model) {
    return amt_model_stream(model, 0)->weights.n;
}

static amt_status step_mixtures(amt_session *session, const amt_settings *settings,
                                amt_training *training, amt_error *error) {
    amt_position *position = &training->position;
    amt_model *model = &training->model;
    if (!position->width) {
        if (amt_stage_ties_gaussians(settings) && !model->tied.width)
            AMT_TRY(amt_tied_start(model, (int)first_width(settings), settings, session->n_threads,
                                   error));
        position->width = (uint32_t)amt_model_width(model);
    } else if (!position->settled) {
        AMT_TRY(reestimate(session, settings, training, 0, 0, error));
    } else {
        const size_t before = count_densities(model);
        position->width = AMT_MIN(2 * position->width, (uint32_t)settings->model.densities);
        if (model->tied.width)
            amt_tied_split(model, (int)position->width, &settings->train);
        else
            amt_split(&model->mixtures, 1, (int)position->width, &settings->train, NULL);
        position->pass = 0;
        position->settled = count_densities(model) == before;
    }
    position->done = position->settled && position->width >= (uint32_t)settings->model.densities;
    return AMT_OK;
}

static double work_to_converge(const amt_settings *settings, amt_position position) {
    const int expected =
        AMT_MIN(AMT_MAX(USUAL_PASSES, settings->train.min_passes), settings->train.max_passes);
    return position.settled
               ? 0
               : AMT_MAX(expected - (int)position.pass, 1) * amt_stage_pass_work(position.width);
}

static double work_of_mixtures(const amt_settings *settings, amt_position position) {
    position.width = AMT_MAX(position.width, first_width(settings));
    double work = work_to_converge(settings, position);
    for (uint32_t width = position.width; width < (uint32_t)settings->model.densities;) {
        width = AMT_MIN(2 * width, (uint32_t)settings->model.densities);
        work += work_to_converge(settings, (amt_position){.width = width});
    }
    return work;
}

const amt_stage_kind amt_stage_monophones = {"monophones", AMT_SHAPES_PASSES, step_monophones,
                                             work_to_converge};
const amt_stage_kind amt_stage_untied = {"untied", AMT_SHAPES_PASSES, step_untied,
                                         work_to_converge};
const amt_stage_kind amt_stage_mixtures = {"mixtures", AMT_SHAPES_PASSES | AMT_SHAPES_MIXTURES,
                                           step_mixtures, work_of_mixtures};
