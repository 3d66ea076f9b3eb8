#include "size.h"

#include <math.h>

#include "amtrain/base/numeric.h"
#include "stages.h"
#include "transcripts.h"

/* A senone pools this many triphones, or it would learn the corpus's few words by heart. */
enum { TRIPHONES_PER_SENONE = 6, FRAMES_PER_DENSITY = 96 };

static void presume_streams(amt_settings *settings, const amt_model *given) {
    const int n = settings->frontend.ncep;
    amt_buffer svspec = {0};
    if (given && given->space.n_streams > 1)
        amt_space_put_svspec(&given->space, &svspec);
    else if (!given && n != AMT_USUAL_CEPSTRA)
        amt_space_put_thirds(3 * n, &svspec);
    settings->frontend.feat = given      ? given->space.feat
                              : svspec.n ? AMT_FEAT_DELTAS
                                         : AMT_FEAT_S2_4X;
    settings->model.streams = amt_path_format("%s", amt_buffer_text(&svspec));
    amt_buffer_free(&svspec);
}

void amt_size_presume(amt_settings *settings, const amt_model *given) {
    amt_model_settings *model = &settings->model;
    if (given && given->tied.width &&
        amt_settings_origin(settings, "model.type") == AMT_FROM_DEFAULT)
        model->type = amt_model_type(given);
    if (model->type == AMT_MODEL_CONTINUOUS)
        return;
    /* PocketSphinx limits each stream's range of scores, so with a transform's one stream it cannot
     * prune. */
    if (settings->frontend.feat == AMT_FEAT_AUTO && !model->streams.text[0])
        presume_streams(settings, given);
    if (settings->recipe == AMT_RECIPE_SPHINXTRAIN &&
        amt_settings_origin(settings, "model.densities") <= AMT_FROM_RECIPE)
        model->densities = model->type == AMT_MODEL_PTM ? 64 : 256;
}

static int choose_senones(amt_session *session, const amt_settings *settings, double hours) {
    const amt_phones *phones = &session->corpus.dictionary.phones;
    const size_t n_triphones = amt_transcripts_triphones(session, &session->settings.search)->n;
    const double by_amount = fmin(430 * amt_pow(hours, 0.48), 700 * amt_pow(hours, 0.36));
    const double senones = fmin(by_amount, (double)n_triphones / TRIPHONES_PER_SENONE);
    return AMT_MIN(AMT_MAX(10 * (int)(senones / 10 + 0.5), phones->n * settings->model.states),
                   amt_stages_max_senones(settings, phones));
}

static int choose_densities(const amt_session *session, const amt_model_settings *model,
                            double hours) {
    if (model->type != AMT_MODEL_CONTINUOUS)
        return (model->type == AMT_MODEL_PTM ? 32 : 128)
               << (hours >= 0.25) << (model->type == AMT_MODEL_PTM && hours >= 2);
    const int n_senones =
        model->triphones ? model->senones : session->corpus.dictionary.phones.n * model->states;
    const double affordable = (double)session->n_frames / n_senones / FRAMES_PER_DENSITY;
    int densities = 8;
    while (densities < 32 && densities * sqrt(2) < affordable)
        densities *= 2;
    return densities;
}

void amt_size_resolve(amt_session *session, amt_settings *settings) {
    const double hours = (double)session->n_frames / settings->frontend.frate / 3600;
    if (!settings->mmi.passes)
        settings->mmi.passes = hours < 2 ? 4 : 6; /* little speech is soon learnt by heart */
    if (!settings->model.senones)
        settings->model.senones = choose_senones(session, settings, hours);
    if (!settings->model.densities)
        settings->model.densities = choose_densities(session, &settings->model, hours);
}
