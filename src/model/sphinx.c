#include "amtrain/model/sphinx.h"

#include <string.h>

#include "amtrain/model/s3.h"
#include "mdef.h"

/* PocketSphinx wants the same number of densities in every senone, and picks the best four before
 * it looks at their weights. A Gaussian this flat is never picked over a real one. */
#define PADDING_VARIANCE 1e30F

static amt_status write_array(const char *folder, const char *name, const uint32_t *sizes,
                              int n_sizes, const float *values, amt_error *error) {
    amt_buffer words = {0};
    amt_s3_put_array(&words, sizes, n_sizes, values);
    const amt_status status =
        amt_s3_write(amt_path_join(folder, name).text, &words, AMT_DURABLE, error);
    amt_buffer_free(&words);
    return status;
}

/* Writes `per_density` values for each density, with every senone padded to the same width. */
static amt_status write_padded(const amt_mixtures *mixtures, const amt_floats *values,
                               float padding, const char *folder, const char *name,
                               amt_error *error) {
    const size_t per_density = values->n / mixtures->weights.n, n_senones = mixtures->occupancies.n;
    const uint32_t sizes[] = {(uint32_t)n_senones, 1, (uint32_t)amt_mixtures_width(mixtures),
                              (uint32_t)per_density};
    const size_t per_senone = sizes[2] * per_density;
    float *padded = amt_alloc(n_senones * per_senone, sizeof *padded);
    for (size_t senone = 0; senone < n_senones; senone++) {
        const float *own = values->at + mixtures->starts.at[senone] * per_density;
        const size_t n_own = (size_t)amt_mixture_size(mixtures, senone) * per_density;
        for (size_t i = 0; i < per_senone; i++)
            padded[senone * per_senone + i] = i < n_own ? own[i] : padding;
    }
    const amt_status status =
        write_array(folder, name, sizes, values == &mixtures->weights ? 3 : 4, padded, error);
    free(padded);
    return status;
}

static amt_status write_mdef(const amt_model *model, const amt_dictionary *dictionary,
                             const char *folder, amt_error *error) {
    amt_tying covering = {0};
    amt_buffer text = {0};
    amt_status status =
        model->forest.nodes.n ? amt_mdef_cover(model, dictionary, &covering, error) : AMT_OK;
    if (status == AMT_OK) {
        amt_mdef_put(&model->phones, model->forest.nodes.n ? &covering : &model->tying, &text);
        status = amt_file_replace(amt_path_join(folder, "mdef").text, &text, AMT_DURABLE, error);
    }
    amt_buffer_free(&text);
    amt_tying_free(&covering);
    return status;
}

amt_status amt_model_write(const amt_model *model, const amt_dictionary *dictionary,
                           const char *folder, amt_error *error) {
    const amt_mixtures *mixtures = &model->mixtures;
    const uint32_t n_states = (uint32_t)model->tying.n_states,
                   sizes[] = {(uint32_t)model->phones.n, n_states, n_states + 1};
    AMT_TRY(amt_model_check(model, error));
    if (model->tying.n_senones > AMT_MAX_SENONES)
        return AMT_FAIL(error,
                        "the model has %d senones, and PocketSphinx loads at most %d; tie them "
                        "with a `trees` stage",
                        model->tying.n_senones, AMT_MAX_SENONES);
    AMT_TRY(write_mdef(model, dictionary, folder, error));
    AMT_TRY(write_padded(mixtures, &mixtures->means, 0, folder, "means", error));
    AMT_TRY(
        write_padded(mixtures, &mixtures->variances, PADDING_VARIANCE, folder, "variances", error));
    AMT_TRY(write_padded(mixtures, &mixtures->weights, 0, folder, "mixture_weights", error));
    return write_array(folder, "transition_matrices", sizes, 3, model->transitions.at, error);
}

static void apply_floors(amt_model *model, const amt_train_settings *floors) {
    amt_mixtures *mixtures = &model->mixtures;
    for (size_t i = 0; i < mixtures->variances.n; i++)
        if (mixtures->variances.at[i] < floors->variance_floor)
            mixtures->variances.at[i] = (float)floors->variance_floor;
    for (size_t senone = 0; senone < mixtures->occupancies.n; senone++) {
        float *weights = mixtures->weights.at + mixtures->starts.at[senone];
        const size_t n = (size_t)amt_mixture_size(mixtures, senone);
        if (!amt_floor_probabilities(weights, n, floors->weight_floor, false))
            for (size_t k = 0; k < n; k++)
                weights[k] = weights[k] == 0 ? 1 / (float)n : weights[k];
    }
    const size_t row = (size_t)model->tying.n_states + 1;
    for (size_t at = 0; at < model->transitions.n; at += row)
        amt_floor_probabilities(model->transitions.at + at, row, floors->transition_floor, true);
}

amt_status amt_model_read(amt_model *model, const char *folder, const amt_train_settings *floors,
                          amt_error *error) {
    memset(model, 0, sizeof *model);
    if (amt_exists(amt_path_join(folder, "feature_transform").text))
        return AMT_FAIL(
            error,
            "%s has a feature_transform, which is not supported; use a model trained without LDA",
            folder);
    AMT_TRY(
        amt_mdef_read(amt_path_join(folder, "mdef").text, &model->phones, &model->tying, error));
    const uint32_t n_states = (uint32_t)model->tying.n_states;
    uint32_t sizes[] = {(uint32_t)model->tying.n_senones, 1, 0, 0};
    uint32_t transition_sizes[] = {(uint32_t)model->phones.n, n_states, n_states + 1};
    amt_mixtures *mixtures = &model->mixtures;
    AMT_TRY(
        amt_s3_read_array(amt_path_join(folder, "means").text, sizes, 4, &mixtures->means, error));
    AMT_TRY(amt_s3_read_array(amt_path_join(folder, "variances").text, sizes, 4,
                              &mixtures->variances, error));
    AMT_TRY(amt_s3_read_array(amt_path_join(folder, "mixture_weights").text, sizes, 3,
                              &mixtures->weights, error));
    AMT_TRY(amt_s3_read_array(amt_path_join(folder, "transition_matrices").text, transition_sizes,
                              3, &model->transitions, error));
    mixtures->n_dims = (int)sizes[3];
    AMT_PUSH(mixtures->starts, 0);
    for (uint32_t senone = 0; senone < sizes[0]; senone++) {
        AMT_PUSH(mixtures->starts, (senone + 1) * sizes[2]);
        AMT_PUSH(mixtures->occupancies, 0);
    }
    apply_floors(model, floors);
    return amt_model_check(model, error) == AMT_OK ? AMT_OK : AMT_FAIL_AT(error, "%s", folder);
}
