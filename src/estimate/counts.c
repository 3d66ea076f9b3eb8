/* The sums as SphinxTrain's count files. */
#include "amtrain/estimate/update.h"
#include "amtrain/model/s3.h"

/* Flags for means, variances and variances about the old means; the sizes; then the three arrays.
 */
static void put_gaussians(const amt_sums *sums, const uint32_t sizes[3], const float *occupancies,
                          amt_buffer *words) {
    const size_t n_dims = (size_t)sums->layout.n_dims, n_densities = (size_t)sizes[0] * sizes[2];
    const uint32_t header[] = {true, true, false, sizes[0], sizes[2], sizes[1], (uint32_t)n_dims};
    AMT_PUT(words, header);
    for (size_t power = 0; power < 2; power++) {
        amt_put_u32(words, (uint32_t)(n_densities * n_dims));
        float *to = amt_buffer_extend(words, n_densities * n_dims * sizeof *to);
        for (size_t density = 0; density < n_densities; density++) {
            double row[AMT_MAX_ROW];
            amt_sums_get(sums, density, row);
            for (size_t d = 0; d < n_dims; d++)
                *to++ = (float)row[power * n_dims + d];
        }
    }
    amt_s3_put_array(words, sizes, 3, occupancies);
}

amt_status amt_counts_write(const amt_model *model, const amt_sums *sums, const char *folder,
                            amt_error *error) {
    const uint32_t n_states = (uint32_t)model->tying.n_states;
    const uint32_t sizes[] = {(uint32_t)model->tying.n_senones, 1,
                              (uint32_t)amt_mixtures_width(&model->mixtures)};
    amt_floats occupancies = {0}, transitions = {0};
    for (size_t density = 0; density < model->mixtures.weights.n; density++)
        AMT_PUSH(occupancies, (float)amt_sums_occupancy(sums, density));
    for (size_t i = 0; i < model->transitions.n; i++)
        AMT_PUSH(transitions, (float)amt_sums_transition(sums, i));

    static const char *const names[] = {"gauden_counts", "mixw_counts", "tmat_counts"};
    amt_buffer files[AMT_COUNT(names)] = {{0}};
    put_gaussians(sums, sizes, occupancies.at, &files[0]);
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
