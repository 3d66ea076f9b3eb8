/* Reading a model folder. */
#include <string.h>

#include "amtrain/model/s3.h"
#include "mdef.h"
#include "sendump.h"

static amt_status read_space(amt_space *space, const char *folder, const amt_settings *settings,
                             amt_error *error) {
    const amt_path path = amt_path_join(folder, "feature_transform");
    *space = amt_space_raw(settings->frontend.feat, settings->frontend.ncep);
    if (amt_exists(path.text)) {
        uint32_t sizes[] = {0, 0, (uint32_t)space->n_dims};
        AMT_TRY(amt_s3_read_array(path.text, sizes, 3, &space->transform, error));
        /* PocketSphinx takes the first matrix, and -ldadim of its rows. */
        space->n_dims = space->starts[1] =
            (int32_t)AMT_MIN(sizes[1], (uint32_t)settings->model.dimensions);
        space->transform.n = (size_t)space->n_dims * sizes[2];
    }
    if (amt_space_divide(space, settings->model.streams.text, error) != AMT_OK)
        return AMT_FAIL_AT(error, "%s/feat.params", folder);
    return AMT_OK;
}

/* Leaves the reader at the values. `sizes` are the numbers of codebooks and densities; 0 is filled
 * in. */
static amt_status get_shape(amt_reader *words, const amt_space *space, uint32_t sizes[2],
                            amt_error *error) {
    uint32_t found[3];
    AMT_GET(words, found);
    bool suits = found[1] == (uint32_t)space->n_streams && space->n_dims <= AMT_MAX_DIMS;
    for (int s = 0; suits && s < space->n_streams; s++)
        suits = amt_get_u32(words) == (uint32_t)(space->starts[s + 1] - space->starts[s]);
    if (!suits)
        return AMT_FAIL(error,
                        "its dimensions are not the %d, in %d stream%s, that its front end makes; "
                        "give it the feat.params that it was trained with",
                        space->n_dims, space->n_streams, space->n_streams > 1 ? "s" : "");
    const size_t count = amt_get_count(words, sizeof(float));
    if (!count || found[2] > AMT_MAX_DENSITIES ||
        count != (size_t)found[0] * found[2] * (size_t)space->n_dims ||
        amt_reader_left(words) != count * sizeof(float) ||
        (sizes[0] && (sizes[0] != found[0] || sizes[1] != found[2])))
        return AMT_FAIL(error,
                        "its length disagrees with the model's sizes; it must have diagonal "
                        "variances and at most %d densities",
                        AMT_MAX_DENSITIES);
    sizes[0] = found[0];
    sizes[1] = found[2];
    return AMT_OK;
}

/* Reads the means, which make the codebooks, or then the variances. */
static amt_status read_gaussians(amt_model *model, const char *folder, uint32_t sizes[2],
                                 amt_error *error) {
    const bool variances = sizes[0];
    const amt_path path = amt_path_join(folder, variances ? "variances" : "means");
    amt_buffer bytes = {0};
    amt_status status = amt_s3_read(path.text, &bytes, error);
    amt_reader words = amt_reader_of(bytes.at, bytes.n);
    if (status == AMT_OK && get_shape(&words, &model->space, sizes, error) != AMT_OK)
        status = AMT_FAIL_AT(error, "%s", path.text);
    if (model->space.n_streams > 1 || sizes[0] != (uint32_t)model->tying.n_senones)
        model->tied.width = (int)sizes[1];
    for (int s = 0; status == AMT_OK && s < model->space.n_streams; s++) {
        amt_mixtures *stream = amt_model_stream(model, s);
        const int first_dim = model->space.starts[s];
        if (!variances)
            amt_mixtures_init(stream, model->space.starts[s + 1] - first_dim);
        for (uint32_t codebook = 0; !variances && codebook < sizes[0]; codebook++)
            amt_mixtures_add(stream, (int)sizes[1], 0);
        const size_t size = sizes[1] * (size_t)stream->n_dims;
        for (size_t codebook = 0; codebook < sizes[0]; codebook++)
            memcpy((variances ? stream->variances : stream->means).at + codebook * size,
                   words.start + words.offset +
                       (codebook * model->space.n_dims + first_dim) * sizes[1] * sizeof(float),
                   size * sizeof(float));
        for (size_t density = 0; density < stream->weights.n; density++)
            stream->weights.at[density] = 1 / (float)sizes[1];
    }
    amt_buffer_free(&bytes);
    return status;
}

static amt_status assign_codebooks(amt_model *model, uint32_t n_codebooks, const char *folder,
                                   amt_error *error) {
    const uint32_t n_senones = (uint32_t)model->tying.n_senones;
    if ((n_codebooks != 1 && n_codebooks != (uint32_t)model->phones.n &&
         n_codebooks != n_senones) ||
        amt_exists(amt_path_join(folder, "senmgau").text))
        return AMT_FAIL(error,
                        "%s has %u codebooks, or a senmgau; only a model with one, one for each "
                        "phone, or one for each senone can be read",
                        folder, n_codebooks);
    if (model->tied.width)
        amt_model_assign_codebooks(model, n_codebooks);
    return AMT_OK;
}

static amt_status read_weights(amt_model *model, const char *folder, amt_floats *weights,
                               amt_error *error) {
    uint32_t sizes[] = {(uint32_t)model->tying.n_senones, (uint32_t)model->space.n_streams,
                        (uint32_t)amt_model_width(model)};
    const amt_path exact = amt_path_join(folder, "mixture_weights"),
                   dump = amt_path_join(folder, "sendump");
    return amt_exists(dump.text) && !amt_exists(exact.text)
               ? amt_sendump_read(dump.text, sizes, weights, error)
               : amt_s3_read_array(exact.text, sizes, 3, weights, error);
}

static void apply_floors(amt_model *model, amt_floats *weights, const amt_train_settings *floors) {
    for (int s = 0; s < model->space.n_streams; s++)
        AMT_EACH (float, variance, amt_model_stream(model, s)->variances)
            if (*variance < floors->variance_floor)
                *variance = (float)floors->variance_floor;
    const size_t width = (size_t)amt_model_width(model), row = (size_t)model->tying.n_states + 1;
    const double floor =
        AMT_MAX(floors->weight_floor, model->tied.width ? AMT_LEAST_TIED_WEIGHT : 0);
    for (float *own = weights->at; own < weights->at + weights->n; own += width)
        if (!amt_floor_probabilities(own, width, floor, false))
            for (size_t k = 0; k < width; k++)
                own[k] = own[k] == 0 ? 1 / (float)width : own[k];
    for (size_t at = 0; at < model->transitions.n; at += row)
        amt_floor_probabilities(model->transitions.at + at, row, floors->transition_floor, true);
}

amt_status amt_model_check_folder(const char *folder, amt_error *error) {
    if (!amt_exists(amt_path_join(folder, "mdef").text))
        return AMT_FAIL(error,
                        "%s has no file mdef; give --model a Sphinx model's own folder, such as "
                        "the `model` in a training run's OUT",
                        folder);
    return AMT_OK;
}

amt_status amt_model_read(amt_model *model, const char *folder, const amt_settings *settings,
                          amt_error *error) {
    memset(model, 0, sizeof *model);
    AMT_TRY(amt_model_check_folder(folder, error));
    AMT_TRY(
        amt_mdef_read(amt_path_join(folder, "mdef").text, &model->phones, &model->tying, error));
    AMT_TRY(read_space(&model->space, folder, settings, error));
    const uint32_t n_states = (uint32_t)model->tying.n_states;
    uint32_t sizes[] = {0, 0},
             transition_sizes[] = {(uint32_t)model->phones.n, n_states, n_states + 1};
    AMT_TRY(read_gaussians(model, folder, sizes, error));
    AMT_TRY(read_gaussians(model, folder, sizes, error));
    amt_floats *weights = model->tied.width ? &model->tied.weights : &model->mixtures.weights;
    AMT_TRY(read_weights(model, folder, weights, error));
    AMT_TRY(assign_codebooks(model, sizes[0], folder, error));
    AMT_TRY(amt_s3_read_array(amt_path_join(folder, "transition_matrices").text, transition_sizes,
                              3, &model->transitions, error));
    apply_floors(model, weights, &settings->train);
    return amt_model_check(model, error) == AMT_OK ? AMT_OK : AMT_FAIL_AT(error, "%s", folder);
}
