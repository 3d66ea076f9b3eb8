/* The sums as SphinxTrain's count files. */
#include "amtrain/estimate/update.h"
#include "amtrain/model/s3.h"

/* Flags for means, variances and variances about the old means; the sizes; then the three arrays.
 */
static void put_gaussians(const amt_model *model, const amt_sums *sums, amt_buffer *words) {
    const uint32_t sizes[] = {(uint32_t)amt_model_stream(model, 0)->occupancies.n,
                              (uint32_t)model->space.n_streams, (uint32_t)amt_model_width(model)};
    const uint32_t header[] = {true, true, false, sizes[0], sizes[2], sizes[1]};
    AMT_PUT(words, header);
    for (uint32_t s = 0; s < sizes[1]; s++)
        AMT_PUT(words, sums[s].layout.n_dims);
    amt_floats arrays[3] = {{0}};
    for (size_t i = 0; i < (size_t)sizes[0] * sizes[1] * sizes[2]; i++) {
        const amt_sums *stream = &sums[i / sizes[2] % sizes[1]];
        const size_t n_dims = (size_t)stream->layout.n_dims;
        double row[AMT_MAX_ROW];
        AMT_PUSH(arrays[2], (float)amt_sums_get(
                                stream, i / sizes[2] / sizes[1] * sizes[2] + i % sizes[2], row));
        for (size_t power = 0; power < 2; power++) {
            AMT_RESERVE(arrays[power], (size_t)sizes[0] * sizes[2] * (size_t)model->space.n_dims);
            for (size_t d = 0; d < n_dims; d++)
                arrays[power].at[arrays[power].n++] = (float)row[power * n_dims + d];
        }
    }
    AMT_PUT_ARRAY(words, arrays[0]);
    AMT_PUT_ARRAY(words, arrays[1]);
    amt_s3_put_array(words, sizes, 3, arrays[2].at);
    for (size_t i = 0; i < AMT_COUNT(arrays); i++)
        free(arrays[i].at);
}

amt_status amt_counts_write(const amt_model *model, const amt_sums *sums, const char *folder,
                            amt_error *error) {
    const uint32_t n_states = (uint32_t)model->tying.n_states;
    const uint32_t sizes[] = {(uint32_t)model->tying.n_senones, (uint32_t)model->space.n_streams,
                              (uint32_t)amt_model_width(model)};
    amt_floats occupancies = {0}, transitions = {0};
    for (size_t density = 0; density < model->mixtures.weights.n; density++)
        AMT_PUSH(occupancies, (float)amt_sums_occupancy(sums, density));
    for (size_t i = 0; i < model->tied.weights.n; i++)
        AMT_PUSH(occupancies, (float)amt_sums_transition(sums, model->transitions.n + i));
    for (size_t i = 0; i < model->transitions.n; i++)
        AMT_PUSH(transitions, (float)amt_sums_transition(sums, i));

    static const char *const names[] = {"gauden_counts", "mixw_counts", "tmat_counts"};
    amt_buffer files[AMT_COUNT(names)] = {{0}};
    put_gaussians(model, sums, &files[0]);
    amt_s3_put_array(&files[1], sizes, 3, occupancies.at);
    amt_s3_put_array(&files[2], (uint32_t[]){(uint32_t)model->phones.n, n_states, n_states + 1}, 3,
                     transitions.at);
    amt_status status = AMT_OK;
    for (size_t i = 0; i < AMT_COUNT(names); i++) {
        if (status == AMT_OK)
            status =
                amt_s3_write(amt_path_join(folder, names[i]).text, &files[i], AMT_VOLATILE, error);
        amt_buffer_free(&files[i]);
    }
    free(occupancies.at);
    free(transitions.at);
    return status;
}
