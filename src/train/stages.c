#include "stages.h"

#include <math.h>
#include <string.h>

#include "amtrain/base/numeric.h"
#include "amtrain/estimate/update.h"
#include "amtrain/model/sphinx.h"
#include "pass.h"

enum { USUAL_PASSES = 5 };

static amt_status reestimate(amt_session *session, const amt_settings *settings,
                             amt_training *training, amt_error *error) {
    const amt_train_settings *train = &settings->train;
    amt_position *position = &training->position;
    amt_sums sums;
    session->progress->pass = (int)position->pass + 1;
    const amt_status status =
        amt_pass_run(session, settings, &training->model, NULL, &sums, &training->failures, error);
    if (status == AMT_OK) {
        amt_update(&training->model, &sums, train, session->n_threads);
        const double gain = session->progress->loglik_per_frame - position->loglik_per_frame;
        const int n = (int)++position->pass;
        position->settled = n >= train->max_passes ||
                            (n >= AMT_MAX(train->min_passes, 2) && gain <= train->convergence);
    }
    free(sums.values);
    return status;
}

static amt_status converge(amt_session *session, const amt_settings *settings,
                           amt_training *training, amt_error *error) {
    AMT_TRY(reestimate(session, settings, training, error));
    training->position.done = training->position.settled;
    return AMT_OK;
}

static amt_status step_monophones(amt_session *session, const amt_settings *settings,
                                  amt_training *training, amt_error *error) {
    if (training->position.width)
        return converge(session, settings, training, error);
    amt_sums sums;
    AMT_TRY(amt_pass_moments(session, settings, &sums, error));
    amt_model_free(&training->model);
    amt_model_init(&training->model, &session->corpus.dictionary.phones, &settings->model,
                   sums.layout.n_dims);
    amt_flat_start(&training->model, &sums, &settings->train);
    free(sums.values);
    training->position.width = 1;
    return AMT_OK;
}

static amt_status step_untied(amt_session *session, const amt_settings *settings,
                              amt_training *training, amt_error *error) {
    if (training->position.width)
        return converge(session, settings, training, error);
    amt_tying untied;
    amt_pass_find_triphones(session, settings, settings->model.states, &untied);
    training->model.forest.nodes.n = 0;
    amt_model_retie(&training->model, &untied);
    training->position.width = 1;
    return AMT_OK;
}

static uint32_t final_width(const amt_settings *settings) {
    const int cap = settings->train.max_densities;
    return (uint32_t)(cap ? AMT_MIN(cap, settings->model.densities) : settings->model.densities);
}

static amt_status step_mixtures(amt_session *session, const amt_settings *settings,
                                amt_training *training, amt_error *error) {
    amt_position *position = &training->position;
    amt_mixtures *mixtures = &training->model.mixtures;
    if (!position->width) {
        position->width = (uint32_t)amt_mixtures_width(mixtures);
    } else if (!position->settled) {
        AMT_TRY(reestimate(session, settings, training, error));
    } else {
        const size_t before = mixtures->weights.n;
        position->width = AMT_MIN(2 * position->width, final_width(settings));
        amt_split(mixtures, (int)position->width, &settings->train);
        position->pass = 0;
        position->settled = mixtures->weights.n == before;
    }
    position->done = position->settled && position->width >= final_width(settings);
    return AMT_OK;
}

double amt_stage_pass_work(uint32_t width) {
    return 0.9 + 0.1 * AMT_MAX(width, 1);
}

static double work_to_converge(const amt_settings *settings, amt_position position) {
    const int expected =
        AMT_MIN(AMT_MAX(USUAL_PASSES, settings->train.min_passes), settings->train.max_passes);
    return position.settled
               ? 0
               : AMT_MAX(expected - (int)position.pass, 1) * amt_stage_pass_work(position.width);
}

static double work_of_trees(const amt_settings *settings, amt_position position) {
    (void)settings, (void)position;
    return 3;
}

static double work_of_mixtures(const amt_settings *settings, amt_position position) {
    double work = work_to_converge(settings, position);
    for (uint32_t width = AMT_MAX(position.width, 1); width < final_width(settings);) {
        width = AMT_MIN(2 * width, final_width(settings));
        work += work_to_converge(settings, (amt_position){.width = width});
    }
    return work;
}

static const amt_stage_kind kinds[] = {
    {"monophones", AMT_SHAPES_FEATURES | AMT_SHAPES_TOPOLOGY | AMT_SHAPES_PASSES, step_monophones,
     work_to_converge},
    {"untied", AMT_SHAPES_PASSES, step_untied, work_to_converge},
    {"trees", AMT_SHAPES_PASSES | AMT_SHAPES_TREES, amt_stage_tie, work_of_trees},
    {"mixtures", AMT_SHAPES_PASSES | AMT_SHAPES_MIXTURES, step_mixtures, work_of_mixtures},
};

const amt_stage_kind *amt_stage_find(const char *name) {
    for (size_t i = 0; i < AMT_COUNT(kinds); i++)
        if (strcmp(kinds[i].name, name) == 0)
            return &kinds[i];
    return NULL;
}

static int max_senones(const amt_settings *settings, const amt_phones *phones) {
    return AMT_MAX_SENONES - phones->n * settings->model.states;
}

amt_status amt_stages_check(const amt_settings *settings, const amt_phones *phones,
                            amt_error *error) {
    if (settings->model.type != AMT_MODEL_CONTINUOUS)
        return AMT_FAIL(error,
                        "only continuous models can be trained so far; set model.type=continuous");
    bool untied = false;
    for (int i = 0; i < settings->n_stages; i++) {
        const char *name = settings->stages[i].name;
        if (!amt_stage_find(name))
            return AMT_FAIL(
                error,
                "stage %d, '%s', is unknown; the stages are monophones, untied, trees and mixtures",
                i + 1, name);
        if ((i == 0) != (amt_stage_find(name) == &kinds[0]))
            return AMT_FAIL(error,
                            "stage %d is %s, but monophones must be the first stage and only that; "
                            "reorder `stages`",
                            i + 1, name);
        untied = strcmp(name, "untied") == 0 || (untied && strcmp(name, "trees") != 0);
        amt_settings during;
        amt_settings_for_stage(settings, i, &during);
        if (during.model.senones > max_senones(settings, phones))
            return AMT_FAIL(error,
                            "PocketSphinx loads at most %d senones, the context-independent ones "
                            "included; set model.senones to %d or less",
                            AMT_MAX_SENONES, max_senones(settings, phones));
    }
    return untied
               ? AMT_FAIL(
                     error,
                     "the recipe leaves its triphones untied; add a `trees` stage after `untied`")
               : AMT_OK;
}

void amt_stages_size(amt_settings *settings, const amt_phones *phones, uint64_t n_frames) {
    const double hours = (double)n_frames / settings->frontend.frate / 3600;
    const double senones = fmin(370 * amt_pow(hours, 0.67), 700 * amt_pow(hours, 0.36));
    if (!settings->model.senones)
        settings->model.senones =
            AMT_MIN(AMT_MAX(10 * (int)(senones / 10 + 0.5), phones->n * settings->model.states),
                    max_senones(settings, phones));
    if (!settings->model.densities)
        settings->model.densities = hours < 0.1 ? 4 : hours < 2 ? 8 : hours < 50 ? 16 : 32;
}
