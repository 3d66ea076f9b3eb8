#include "size.h"

#include <math.h>

#include "amtrain/base/numeric.h"
#include "stages.h"

void amt_size_presume(amt_settings *settings, const amt_model *given) {
    amt_model_settings *model = &settings->model;
    if (given && given->tied.width &&
        amt_settings_origin(settings, "model.type") == AMT_FROM_DEFAULT)
        model->type = given->tied.codebooks->occupancies.n == 1 ? AMT_MODEL_SEMI : AMT_MODEL_PTM;
    if (settings->recipe != AMT_RECIPE_SPHINXTRAIN || model->type == AMT_MODEL_CONTINUOUS)
        return;
    if (settings->frontend.feat == AMT_FEAT_AUTO && !model->streams.text[0])
        settings->frontend.feat = AMT_FEAT_S2_4X;
    if (amt_settings_origin(settings, "model.densities") <= AMT_FROM_RECIPE)
        model->densities = model->type == AMT_MODEL_PTM ? 64 : 256;
}

void amt_size_resolve(const amt_session *session, amt_settings *settings) {
    const amt_phones *phones = &session->corpus.dictionary.phones;
    const double hours = (double)session->n_frames / settings->frontend.frate / 3600;
    const double senones = fmin(370 * amt_pow(hours, 0.67), 700 * amt_pow(hours, 0.36));
    if (!settings->model.senones)
        settings->model.senones =
            AMT_MIN(AMT_MAX(10 * (int)(senones / 10 + 0.5), phones->n * settings->model.states),
                    amt_stages_max_senones(settings, phones));
    if (!settings->model.densities)
        settings->model.densities = hours < 0.1 ? 4 : hours < 2 ? 8 : hours < 50 ? 16 : 32;
}
