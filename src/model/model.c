#include "amtrain/model/model.h"

#include <math.h>
#include <string.h>

static void free_gaussians(amt_model *model) {
    amt_mixtures_free(&model->mixtures);
    for (int s = 0; s < AMT_MAX_STREAMS; s++)
        amt_mixtures_free(&model->tied.codebooks[s]);
    free(model->tied.codebook_of.at);
    free(model->tied.weights.at);
    model->tied = (amt_tied){0};
}

void amt_model_free(amt_model *model) {
    amt_tying_free(&model->tying);
    free(model->forest.nodes.at);
    amt_space_free(&model->space);
    free_gaussians(model);
    free(model->transitions.at);
    memset(model, 0, sizeof *model);
}

void amt_model_init(amt_model *model, const amt_phones *phones, const amt_model_settings *settings,
                    amt_space space) {
    const int n_states = settings->states;
    memset(model, 0, sizeof *model);
    model->phones = *phones;
    amt_tying_init(&model->tying, phones->n, n_states);
    amt_tying_finish(&model->tying);
    model->space = space;
    amt_mixtures_init(&model->mixtures, space.n_dims);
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

void amt_model_collapse(const amt_model *model, amt_mixtures *states) {
    const size_t n_dims = (size_t)model->space.n_dims;
    amt_mixtures_init(states, (int)n_dims);
    for (size_t senone = 0; senone < (size_t)model->tying.n_phones * (size_t)model->tying.n_states;
         senone++) {
        amt_mixtures_add(states, 1, 0);
        states->weights.at[senone] = 1;
        for (size_t d = 0, s = 0; d < n_dims; d++) {
            s += d == (size_t)model->space.starts[s + 1];
            double mean = 0, variance = 0;
            amt_mixture_moments(amt_model_stream(model, (int)s),
                                model->tied.width ? model->tied.codebook_of.at[senone] : senone,
                                model->tied.width ? amt_tied_weights(model, senone, (int)s) : NULL,
                                d - (size_t)model->space.starts[s], &mean, &variance);
            states->means.at[senone * n_dims + d] = (float)mean;
            states->variances.at[senone * n_dims + d] = (float)variance;
        }
    }
}

uint32_t *amt_model_roots(const amt_model *model) {
    const amt_tying *tying = &model->tying;
    const size_t n_states = (size_t)tying->n_states, n_ci = (size_t)tying->n_phones * n_states;
    uint32_t *origins = amt_alloc((size_t)tying->n_senones, sizeof *origins);
    for (size_t root = 0; root < n_ci; root++)
        origins[root] = (uint32_t)root;
    for (size_t i = 0; i < tying->triphones.n; i++)
        for (size_t s = 0; s < n_states; s++)
            origins[amt_tying_senones(tying, tying->units.at[i])[s]] =
                (uint32_t)((size_t)amt_triphone_get(tying->triphones.at[i], AMT_BASE) * n_states +
                           s);
    /* The trees also know the senones of triphones that were never seen. */
    const amt_tree_node *nodes = model->forest.nodes.at;
    uint32_t *root_of = amt_alloc(model->forest.nodes.n, sizeof *root_of);
    for (size_t i = 0; i < model->forest.nodes.n; i++) {
        root_of[i] = i < n_ci ? (uint32_t)i : root_of[i];
        if (nodes[i].yes)
            root_of[nodes[i].yes] = root_of[nodes[i].yes + 1] = root_of[i];
        else if (nodes[i].senone < (uint32_t)tying->n_senones)
            origins[nodes[i].senone] = root_of[i];
    }
    free(root_of);
    return origins;
}

void amt_model_assign_codebooks(amt_model *model, uint32_t n_codebooks) {
    const uint32_t n_senones = (uint32_t)model->tying.n_senones;
    uint32_t *roots = amt_model_roots(model);
    for (uint32_t senone = 0; senone < n_senones; senone++)
        AMT_PUSH(model->tied.codebook_of,
                 n_codebooks == n_senones
                     ? senone
                     : roots[senone] / (uint32_t)model->tying.n_states % n_codebooks);
    free(roots);
}

void amt_model_retie(amt_model *model, amt_tying *tying) {
    amt_tying_free(&model->tying);
    model->tying = *tying;
    *tying = (amt_tying){0};
    const size_t n_ci = (size_t)model->tying.n_phones * (size_t)model->tying.n_states;
    uint32_t *origins = amt_model_roots(model);
    amt_mixtures fresh;
    amt_model_collapse(model, &fresh);
    for (size_t senone = n_ci; senone < (size_t)model->tying.n_senones; senone++)
        amt_mixtures_copy_density(&fresh, amt_mixtures_add(&fresh, 1, 0), &fresh, origins[senone]);
    free(origins);
    free_gaussians(model);
    model->mixtures = fresh;
    model->space.n_streams = 1;
    model->space.starts[1] = model->space.n_dims;
}

static bool gaussians_fit(const amt_model *model) {
    const amt_space *space = &model->space;
    const amt_tied *tied = &model->tied;
    const size_t n_senones = (size_t)model->tying.n_senones,
                 n_codebooks = tied->width ? tied->codebooks[0].occupancies.n : n_senones;
    bool fit = space->n_dims <= AMT_MAX_DIMS && (tied->width || space->n_streams == 1) &&
               tied->width >= 0 && tied->width <= AMT_MAX_DENSITIES &&
               tied->codebook_of.n == (tied->width ? n_senones : 0) &&
               tied->weights.n == n_senones * (size_t)space->n_streams * (size_t)tied->width &&
               amt_all_within(&tied->weights, 0, 1) &&
               amt_all_within(&space->transform, -1e9F, 1e9F);
    for (int s = 0; fit && s < space->n_streams; s++) {
        const amt_mixtures *stream = amt_model_stream(model, s);
        fit = stream->n_dims == space->starts[s + 1] - space->starts[s] &&
              amt_mixtures_are_sound(stream, n_codebooks) &&
              amt_mixtures_width(stream) <= amt_model_width(model);
    }
    for (size_t senone = 0; fit && senone < tied->codebook_of.n; senone++)
        fit = tied->codebook_of.at[senone] < n_codebooks;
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
    if (model->tying.n_phones != model->phones.n || !forest_fits(&model->forest, &model->tying))
        return AMT_FAIL(error, "the model's parts disagree about its size");
    if (!amt_all_within(&model->transitions, 0, 1) ||
        !transitions_fit(&model->transitions, &model->tying))
        return AMT_FAIL(error, "the model's transitions are not left-to-right probabilities");
    if (!gaussians_fit(model))
        return AMT_FAIL(
            error,
            "the model holds a mean, variance or weight that is missing or not a usable number");
    return AMT_OK;
}

void amt_model_put(const amt_model *model, amt_buffer *buffer) {
    amt_phones_put(&model->phones, buffer);
    amt_tying_put(&model->tying, buffer);
    amt_put_u32(buffer, model->forest.one_phone_words);
    AMT_PUT_ARRAY(buffer, model->forest.nodes);
    AMT_PUT_ARRAY(buffer, model->transitions);
    amt_space_put(&model->space, buffer);
    AMT_PUT(buffer, model->tied.width);
    AMT_PUT_ARRAY(buffer, model->tied.codebook_of);
    AMT_PUT_ARRAY(buffer, model->tied.weights);
    for (int s = 0; s < model->space.n_streams; s++)
        amt_mixtures_put(amt_model_stream(model, s), buffer);
}

void amt_model_copy(amt_model *to, const amt_model *from) {
    amt_buffer bytes = {0};
    amt_model_put(from, &bytes);
    amt_reader reader = amt_reader_of(bytes.at, bytes.n);
    amt_model_get(to, &reader);
    amt_buffer_free(&bytes);
}

void amt_model_get(amt_model *model, amt_reader *reader) {
    memset(model, 0, sizeof *model);
    amt_phones_get(&model->phones, reader);
    amt_tying_get(&model->tying, reader);
    model->forest.one_phone_words = amt_get_u32(reader);
    AMT_GET_ARRAY(reader, model->forest.nodes);
    AMT_GET_ARRAY(reader, model->transitions);
    amt_space_get(&model->space, reader);
    AMT_GET(reader, model->tied.width);
    AMT_GET_ARRAY(reader, model->tied.codebook_of);
    AMT_GET_ARRAY(reader, model->tied.weights);
    for (int s = 0; !reader->failed && s < model->space.n_streams; s++)
        amt_mixtures_get(amt_model_stream(model, s), reader);
    amt_error unused;
    reader->failed = reader->failed || amt_model_check(model, &unused) != AMT_OK;
}
