#include "amtrain/model/model.h"

#include <math.h>
#include <string.h>

#include "amtrain/frontend/features.h"

void amt_model_free(amt_model *model) {
    amt_tying_free(&model->tying);
    free(model->forest.nodes.at);
    amt_mixtures_free(&model->mixtures);
    free(model->transitions.at);
    memset(model, 0, sizeof *model);
}

void amt_model_init(amt_model *model, const amt_phones *phones, const amt_model_settings *settings,
                    int n_dims) {
    const int n_states = settings->states;
    memset(model, 0, sizeof *model);
    model->phones = *phones;
    amt_tying_init(&model->tying, phones->n, n_states);
    amt_tying_finish(&model->tying);
    amt_mixtures_init(&model->mixtures, n_dims);
    for (int row = 0; row < phones->n * n_states; row++) {
        const int from = row % n_states;
        const bool skips = settings->skips && from + 2 <= n_states;
        for (int to = 0; to <= n_states; to++) {
            const float odds =
                to == from ? 3.0F : (float)(to == from + 1 || (skips && to == from + 2));
            AMT_PUSH(model->transitions, odds / (skips ? 5.0F : 4.0F));
        }
    }
}

/* Appends a senone of one Gaussian, with the mean and variance of a whole mixture. */
static void add_collapsed(amt_mixtures *to, const amt_mixtures *from, size_t senone) {
    const size_t n_dims = (size_t)from->n_dims, density = amt_mixtures_add(to, 1, 0);
    to->weights.at[density] = 1;
    for (size_t d = 0; d < n_dims; d++) {
        double mean = 0, variance = 0;
        amt_mixture_moments(from, senone, d, &mean, &variance);
        to->means.at[density * n_dims + d] = (float)mean;
        to->variances.at[density * n_dims + d] = (float)variance;
    }
}

void amt_model_retie(amt_model *model, amt_tying *tying) {
    const size_t n_states = (size_t)tying->n_states, n_ci = (size_t)tying->n_phones * n_states;
    uint32_t *origins = amt_alloc((size_t)tying->n_senones, sizeof *origins);
    for (size_t i = 0; i < tying->triphones.n; i++)
        for (size_t s = 0; s < n_states; s++)
            origins[amt_tying_senones(tying, tying->units.at[i])[s]] =
                (uint32_t)((size_t)amt_triphone_get(tying->triphones.at[i], AMT_BASE) * n_states +
                           s);
    for (size_t root = 0; root < n_ci && model->forest.nodes.n; root++)
        if (!model->forest.nodes.at[root].yes &&
            model->forest.nodes.at[root].senone < (uint32_t)tying->n_senones)
            origins[model->forest.nodes.at[root].senone] = (uint32_t)root;

    amt_mixtures fresh;
    amt_mixtures_init(&fresh, model->mixtures.n_dims);
    for (size_t senone = 0; senone < n_ci; senone++)
        add_collapsed(&fresh, &model->mixtures, senone);
    for (size_t senone = n_ci; senone < (size_t)tying->n_senones; senone++)
        amt_mixtures_copy_density(&fresh, amt_mixtures_add(&fresh, 1, 0), &fresh, origins[senone]);
    free(origins);
    amt_mixtures_free(&model->mixtures);
    amt_tying_free(&model->tying);
    model->mixtures = fresh;
    model->tying = *tying;
    *tying = (amt_tying){0};
}

static bool all_within(const amt_floats *values, float least, float most) {
    bool within = true;
    for (size_t i = 0; i < values->n; i++)
        within &= (values->at[i] >= least) & (values->at[i] <= most);
    return within;
}

static bool mixtures_fit(const amt_mixtures *mixtures, size_t n_senones) {
    const size_t n = mixtures->weights.n, n_values = n * (size_t)mixtures->n_dims;
    bool fit = mixtures->n_dims >= 1 && mixtures->n_dims <= AMT_MAX_DIMS &&
               mixtures->occupancies.n == n_senones && mixtures->starts.n == n_senones + 1 &&
               mixtures->starts.at[0] == 0 && mixtures->starts.at[n_senones] == n &&
               mixtures->means.n == n_values && mixtures->variances.n == n_values;
    for (size_t senone = 0; fit && senone < n_senones; senone++)
        fit = amt_mixture_size(mixtures, senone) >= 1 &&
              amt_mixture_size(mixtures, senone) <= AMT_MAX_DENSITIES;
    return fit;
}

static bool forest_fits(const amt_forest *forest, const amt_tying *tying) {
    bool fit = forest->nodes.n == 0 ||
               forest->nodes.n >= (size_t)tying->n_phones * (size_t)tying->n_states;
    for (size_t i = 0; fit && i < forest->nodes.n; i++) {
        const amt_tree_node *node = &forest->nodes.at[i];
        fit = node->senone < (uint32_t)tying->n_senones && node->question.part < AMT_BASE &&
              (!node->yes || (node->yes > i && node->yes < forest->nodes.n - 1));
    }
    return fit;
}

/* Paths go left to right and skip at most one state. */
static bool transitions_fit(const amt_floats *transitions, const amt_tying *tying) {
    const size_t n = (size_t)tying->n_states;
    bool fit =
        transitions->n == (size_t)tying->n_phones * amt_transitions_per_phone(tying->n_states);
    for (size_t i = 0; fit && i < transitions->n; i++) {
        const size_t to = i % (n + 1), from = i / (n + 1) % n;
        fit = (to >= from && to <= from + 2) || transitions->at[i] == 0;
    }
    return fit;
}

amt_status amt_model_check(const amt_model *model, amt_error *error) {
    const amt_mixtures *mixtures = &model->mixtures;
    if (model->tying.n_phones != model->phones.n ||
        !mixtures_fit(mixtures, (size_t)model->tying.n_senones) ||
        !forest_fits(&model->forest, &model->tying))
        return AMT_FAIL(error, "the model's parts disagree about its size");
    if (!all_within(&model->transitions, 0, 1) ||
        !transitions_fit(&model->transitions, &model->tying))
        return AMT_FAIL(error, "the model's transitions are not left-to-right probabilities");
    if (!all_within(&mixtures->means, -1e9F, 1e9F) ||
        !all_within(&mixtures->variances, 1e-12F, 1e35F) ||
        !all_within(&mixtures->weights, 1e-30F, 1) || !all_within(&mixtures->occupancies, 0, 1e30F))
        return AMT_FAIL(error,
                        "the model holds a mean, variance or weight that is not a usable number");
    return AMT_OK;
}

void amt_model_put(const amt_model *model, amt_buffer *buffer) {
    amt_phones_put(&model->phones, buffer);
    amt_tying_put(&model->tying, buffer);
    amt_put_u32(buffer, model->forest.one_phone_words);
    AMT_PUT_ARRAY(buffer, model->forest.nodes);
    amt_put_u32(buffer, (uint32_t)model->mixtures.n_dims);
    AMT_PUT_ARRAY(buffer, model->mixtures.starts);
    const amt_floats *arrays[] = {&model->mixtures.weights, &model->mixtures.means,
                                  &model->mixtures.variances, &model->mixtures.occupancies,
                                  &model->transitions};
    for (size_t i = 0; i < AMT_COUNT(arrays); i++)
        AMT_PUT_ARRAY(buffer, *arrays[i]);
}

void amt_model_get(amt_model *model, amt_reader *reader) {
    memset(model, 0, sizeof *model);
    amt_phones_get(&model->phones, reader);
    amt_tying_get(&model->tying, reader);
    model->forest.one_phone_words = amt_get_u32(reader);
    AMT_GET_ARRAY(reader, model->forest.nodes);
    model->mixtures.n_dims = (int)amt_get_u32(reader);
    AMT_GET_ARRAY(reader, model->mixtures.starts);
    amt_floats *arrays[] = {&model->mixtures.weights, &model->mixtures.means,
                            &model->mixtures.variances, &model->mixtures.occupancies,
                            &model->transitions};
    for (size_t i = 0; i < AMT_COUNT(arrays); i++)
        AMT_GET_ARRAY(reader, *arrays[i]);
    amt_error unused;
    reader->failed = reader->failed || amt_model_check(model, &unused) != AMT_OK;
}
