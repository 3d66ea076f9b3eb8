/* Which stages there are, and which orders of them make sense. */
#include "stages.h"

#include <string.h>

#include "amtrain/model/sphinx.h"

static const amt_stage_kind *const kinds[] = {
    &amt_stage_monophones, &amt_stage_align, &amt_stage_untied,   &amt_stage_trees,
    &amt_stage_lda,        &amt_stage_mllt,  &amt_stage_mixtures, &amt_stage_mmi};

const amt_stage_kind *amt_stage_find(const char *name) {
    for (size_t i = 0; i < AMT_COUNT(kinds); i++)
        if (strcmp(kinds[i]->name, name) == 0)
            return kinds[i];
    return NULL;
}

bool amt_stage_is_idle(const amt_stage_kind *kind, const amt_settings *settings) {
    if (kind == &amt_stage_lda || kind == &amt_stage_mllt)
        return settings->frontend.feat == AMT_FEAT_S2_4X || settings->model.streams.text[0];
    return !settings->model.triphones && (kind == &amt_stage_untied || kind == &amt_stage_trees);
}

int amt_stages_max_senones(const amt_settings *settings, const amt_phones *phones) {
    return AMT_MAX_SENONES - phones->n * settings->model.states;
}

/* What the model is like after the stages so far. */
typedef struct {
    bool exists, is_untied, is_transformed, shares_gaussians;
    int n_dims;
} shape;

static amt_status check_sharing(const amt_settings *during, const shape *model, amt_error *error) {
    if (during->model.densities && during->model.densities < AMT_TOP_N)
        return AMT_FAIL(
            error,
            "PocketSphinx needs %d densities in a ptm or semi codebook; raise model.densities",
            AMT_TOP_N);
    amt_space space = amt_space_raw(during->frontend.feat, during->frontend.ncep);
    space.n_dims = model->n_dims;
    space.transform.n = model->is_transformed;
    return amt_space_divide(&space, during->model.streams.text, error);
}

static amt_status check_stage(const amt_settings *during, int place, const amt_phones *phones,
                              shape *model, amt_error *error) {
    const char *name = during->stages[place].name;
    const amt_stage_kind *kind = amt_stage_find(name);
    const int feat = during->frontend.feat;
    if (!kind)
        return AMT_FAIL(
            error,
            "stage %d, '%s', is unknown; the stages are monophones, align, untied, trees, "
            "lda, mllt, mixtures and mmi",
            place + 1, name);
    if (kind == &amt_stage_monophones ? place > 0 : !model->exists)
        return AMT_FAIL(error,
                        "stage %d is %s, but monophones must be the first stage and only that, "
                        "unless --model gives a start; reorder `stages`",
                        place + 1, name);
    if (amt_stage_is_idle(kind, during))
        return AMT_OK;
    model->exists = true;
    model->shares_gaussians &= kind != &amt_stage_monophones;
    if (model->shares_gaussians && kind != &amt_stage_mixtures && kind != &amt_stage_mmi &&
        kind != &amt_stage_align)
        return AMT_FAIL(error,
                        "stage %d is %s, which needs a continuous model; give each `mixtures` "
                        "stage before it a train.max_densities",
                        place + 1, name);
    if (during->model.senones > amt_stages_max_senones(during, phones))
        return AMT_FAIL(error,
                        "PocketSphinx loads at most %d senones, the context-independent ones "
                        "included; set model.senones to %d or less",
                        AMT_MAX_SENONES, amt_stages_max_senones(during, phones));
    model->is_untied = kind == &amt_stage_untied || (model->is_untied && kind != &amt_stage_trees);
    if (kind == &amt_stage_lda) {
        model->is_transformed = true;
        model->n_dims =
            AMT_MIN(during->model.dimensions,
                    amt_feat_terms(amt_feat_for_lda(feat), during->frontend.ncep, NULL));
    }
    if (kind != &amt_stage_mixtures || model->shares_gaussians || !amt_stage_ties_gaussians(during))
        return AMT_OK;
    model->shares_gaussians = true;
    return check_sharing(during, model, error);
}

amt_status amt_stages_check(const amt_settings *settings, const amt_phones *phones,
                            const amt_model *given, amt_error *error) {
    const int feat = settings->frontend.feat;
    const bool is_continuous = settings->model.type == AMT_MODEL_CONTINUOUS;
    shape model = {.n_dims =
                       amt_feat_terms(amt_feat_at_start(feat), settings->frontend.ncep, NULL)};
    if (given)
        model = (shape){true, false, given->space.transform.n, given->tied.width,
                        given->space.transform.n ? given->space.n_dims
                                                 : amt_space_raw_dims(&given->space)};
    for (int i = 0; i < settings->n_stages; i++) {
        amt_settings during;
        amt_settings_for_stage(settings, i, &during);
        AMT_TRY(check_stage(&during, i, phones, &model, error));
    }
    if ((feat == AMT_FEAT_S2_4X || feat == AMT_FEAT_S3_1X39) &&
        settings->frontend.ncep != AMT_USUAL_CEPSTRA)
        return AMT_FAIL(error,
                        "PocketSphinx makes s2_4x and s3_1x39 of %d cepstra only; unset "
                        "frontend.ncep or frontend.feat",
                        AMT_USUAL_CEPSTRA);
    if (given && given->tied.width &&
        amt_stage_find(settings->stages->name) != &amt_stage_monophones &&
        settings->model.type != amt_model_type(given))
        return AMT_FAIL(error, "the given model is of another type than model.type; unset that, or "
                               "start `stages` with monophones");
    if (model.is_untied)
        return AMT_FAIL(
            error, "the recipe leaves its triphones untied; add a `trees` stage after `untied`");
    if (amt_feat_is_spliced(feat) && !model.is_transformed)
        return AMT_FAIL(error, "spliced frames need an `lda` stage and no model.streams; add the "
                               "stage, or unset frontend.feat");
    if (is_continuous && !model.shares_gaussians &&
        ((given && given->space.feat == AMT_FEAT_S2_4X && !model.is_transformed) ||
         feat == AMT_FEAT_S2_4X || settings->model.streams.text[0]))
        return AMT_FAIL(error, "only ptm and semi models are trained with several streams; set "
                               "model.type, or unset frontend.feat and model.streams");
    if (!is_continuous && !model.shares_gaussians)
        return AMT_FAIL(error, "a ptm or semi model is made by a `mixtures` stage without "
                               "train.max_densities; add one, or unset that");
    return AMT_OK;
}
