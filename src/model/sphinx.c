/* Writing a model folder. */
#include "amtrain/model/sphinx.h"

#include <string.h>

#include "amtrain/model/s3.h"
#include "mdef.h"
#include "sendump.h"

static amt_status write_array(const char *folder, const char *name, const uint32_t *sizes,
                              int n_sizes, const float *values, amt_error *error) {
    amt_buffer words = {0};
    amt_s3_put_array(&words, sizes, n_sizes, values);
    const amt_status status =
        amt_s3_write(amt_path_join(folder, name).text, &words, AMT_DURABLE, error);
    amt_buffer_free(&words);
    return status;
}

/* Fills `n_all` values with `n_own` from `own`, and then with padding. Returns their end. */
static float *fill(float *to, size_t n_all, const float *own, size_t n_own, float padding) {
    for (size_t i = 0; i < n_all; i++)
        to[i] = i < n_own ? own[i] : padding;
    return to + n_all;
}

/* As [codebook][stream][density][dimension], with every codebook padded to the same width. */
static amt_status write_gaussians(const amt_model *model, bool variances, const char *folder,
                                  amt_error *error) {
    const size_t n_codebooks = amt_model_stream(model, 0)->occupancies.n,
                 width = (size_t)amt_model_width(model),
                 count = n_codebooks * width * (size_t)model->space.n_dims;
    amt_buffer words = {0};
    amt_put(&words,
            (uint32_t[]){(uint32_t)n_codebooks, (uint32_t)model->space.n_streams, (uint32_t)width},
            3 * sizeof(uint32_t));
    for (int s = 0; s < model->space.n_streams; s++)
        AMT_PUT(&words, amt_model_stream(model, s)->n_dims);
    amt_put_u32(&words, (uint32_t)count);
    float *to = amt_buffer_extend(&words, count * sizeof *to);
    for (size_t codebook = 0; codebook < n_codebooks; codebook++) {
        for (int s = 0; s < model->space.n_streams; s++) {
            const amt_mixtures *stream = amt_model_stream(model, s);
            const size_t n_dims = (size_t)stream->n_dims;
            to = fill(to, width * n_dims,
                      (variances ? stream->variances : stream->means).at +
                          stream->starts.at[codebook] * n_dims,
                      (size_t)amt_mixture_size(stream, codebook) * n_dims,
                      variances ? AMT_PADDING_VARIANCE : 0);
        }
    }
    const amt_status status = amt_s3_write(
        amt_path_join(folder, variances ? "variances" : "means").text, &words, AMT_DURABLE, error);
    amt_buffer_free(&words);
    return status;
}

static amt_status write_weights(const amt_model *model, const char *folder, amt_error *error) {
    const amt_mixtures *mixtures = &model->mixtures;
    const uint32_t sizes[] = {(uint32_t)model->tying.n_senones, (uint32_t)model->space.n_streams,
                              (uint32_t)amt_model_width(model)};
    float *padded = amt_alloc(mixtures->occupancies.n * sizes[2], sizeof *padded);
    for (size_t senone = 0; senone < mixtures->occupancies.n; senone++)
        fill(padded + senone * sizes[2], sizes[2],
             mixtures->weights.at + mixtures->starts.at[senone],
             (size_t)amt_mixture_size(mixtures, senone), 0);
    const amt_status status =
        write_array(folder, "mixture_weights", sizes, 3,
                    model->tied.width ? model->tied.weights.at : padded, error);
    free(padded);
    AMT_TRY(status);
    const bool is_shared = amt_model_type(model) != AMT_MODEL_CONTINUOUS;
    return is_shared ? amt_sendump_write(amt_path_join(folder, "sendump").text, sizes,
                                         model->tied.weights.at, error)
                     : AMT_OK;
}

static amt_status write_transform(const amt_space *space, const char *folder, amt_error *error) {
    const uint32_t n_raw = (uint32_t)amt_space_raw_dims(space),
                   sizes[] = {1, (uint32_t)space->transform.n / n_raw, n_raw};
    return space->transform.n
               ? write_array(folder, "feature_transform", sizes, 3, space->transform.at, error)
               : AMT_OK;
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
    const uint32_t n_states = (uint32_t)model->tying.n_states,
                   sizes[] = {(uint32_t)model->phones.n, n_states, n_states + 1};
    AMT_TRY(amt_model_check(model, error));
    if (model->tying.n_senones > AMT_MAX_SENONES)
        return AMT_FAIL(error,
                        "the model has %d senones, and PocketSphinx loads at most %d; tie them "
                        "with a `trees` stage",
                        model->tying.n_senones, AMT_MAX_SENONES);
    AMT_TRY(write_mdef(model, dictionary, folder, error));
    AMT_TRY(write_gaussians(model, false, folder, error));
    AMT_TRY(write_gaussians(model, true, folder, error));
    AMT_TRY(write_weights(model, folder, error));
    AMT_TRY(write_transform(&model->space, folder, error));
    return write_array(folder, "transition_matrices", sizes, 3, model->transitions.at, error);
}
