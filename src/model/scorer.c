#include "amtrain/model/scorer.h"

#include <math.h>

#include "amtrain/base/numeric.h"
#include "amtrain/base/threads.h"

enum { ALIGNMENT = 64 };

typedef struct {
    const amt_mixtures *mixtures;
    float *packed;
    bool is_weighted;
} packing;

static void pack_senone(void *context, size_t senone) {
    const amt_mixtures *mixtures = ((packing *)context)->mixtures;
    const int n_dims = mixtures->n_dims, n = amt_mixture_size(mixtures, senone);
    const size_t first = mixtures->starts.at[senone];
    float *packed = ((packing *)context)->packed + amt_packed_size((int)first, n_dims);
    for (int k = 0; k < n; k++) {
        const float *mean = mixtures->means.at + (first + k) * n_dims;
        const float *variance = mixtures->variances.at + (first + k) * n_dims;
        double spreads[AMT_MAX_DIMS];
        for (int d = 0; d < n_dims; d++) {
            float *pair = packed + amt_packed_pair(k, d, n, n_dims);
            pair[0] = sqrtf((float)(0.5 / AMT_LN2) / variance[d]);
            pair[1] = -mean[d] * pair[0];
            spreads[d] = 2 * AMT_PI * variance[d];
        }
        const double weight =
            ((packing *)context)->is_weighted ? mixtures->weights.at[first + k] : 1;
        packed[amt_packed_constant(k, n_dims)] =
            (float)(amt_log2(weight) - 0.5 * amt_log2_product(spreads, n_dims));
    }
}

static void put_scorer(const amt_mixtures *mixtures, bool is_weighted, int n_threads,
                       amt_buffer *buffer) {
    amt_put_padding(buffer, ALIGNMENT);
    amt_put_u32(buffer, (uint32_t)mixtures->n_dims);
    AMT_PUT_ARRAY(buffer, mixtures->starts);
    amt_put_padding(buffer, ALIGNMENT);
    packing job = {
        mixtures,
        amt_buffer_extend(buffer, amt_packed_size((int)mixtures->weights.n, mixtures->n_dims) *
                                      sizeof(float)),
        is_weighted};
    amt_parallel_for(n_threads, mixtures->occupancies.n, pack_senone, &job);
}

static amt_scorer get_scorer(amt_reader *reader) {
    amt_scorer scorer = {0};
    amt_get_padding(reader, ALIGNMENT);
    scorer.n_dims = (int)amt_get_u32(reader);
    const size_t n_starts = amt_get_u32(reader);
    scorer.starts = amt_get_view(reader, n_starts, sizeof *scorer.starts);
    amt_get_padding(reader, ALIGNMENT);
    if (scorer.starts && n_starts) {
        scorer.n_senones = (int)n_starts - 1;
        scorer.packed =
            amt_get_view(reader, amt_packed_size((int)scorer.starts[n_starts - 1], scorer.n_dims),
                         sizeof(float));
    }
    return scorer;
}

static void put_sketches(const amt_model *model, amt_buffer *buffer) {
    amt_mixtures states;
    amt_model_collapse(model, &states);
    const size_t n = states.weights.n;
    states.occupancies.n = (n + AMT_MAX_DENSITIES - 1) / AMT_MAX_DENSITIES;
    states.starts.n = states.occupancies.n + 1;
    const size_t share = n ? (n - 1) / states.occupancies.n + 1 : 0;
    for (size_t group = 0; group < states.starts.n; group++)
        states.starts.at[group] = (uint32_t)(AMT_MIN(group * share, n));
    put_scorer(&states, false, 1, buffer);
    amt_mixtures_free(&states);
}

void amt_senones_put(const amt_model *model, int n_threads, amt_buffer *buffer) {
    amt_put_padding(buffer, ALIGNMENT);
    AMT_PUT(buffer, model->space.n_streams);
    AMT_PUT(buffer, model->tied.width);
    AMT_PUT_ARRAY(buffer, model->tied.codebook_of);
    AMT_PUT_ARRAY(buffer, model->tied.weights);
    amt_put_u32(buffer, (uint32_t)(model->phones.n * model->tying.n_states));
    for (int senone = 0; senone < model->phones.n * model->tying.n_states; senone++)
        AMT_PUSH(*buffer, model->phones.is_filler[senone / model->tying.n_states]);
    for (int s = 0; s < model->space.n_streams; s++)
        put_scorer(amt_model_stream(model, s), !model->tied.width, n_threads, buffer);
    put_sketches(model, buffer);
}

amt_senones amt_senones_get(amt_reader *reader) {
    amt_senones senones = {0};
    amt_get_padding(reader, ALIGNMENT);
    AMT_GET(reader, senones.n_streams);
    AMT_GET(reader, senones.width);
    const size_t n_tied = amt_get_u32(reader);
    senones.codebook_of = amt_get_view(reader, n_tied, sizeof *senones.codebook_of);
    senones.weights = amt_get_view(reader, amt_get_u32(reader), sizeof *senones.weights);
    senones.n_ci_senones = (int)amt_get_u32(reader);
    senones.is_filler = amt_get_view(reader, (size_t)senones.n_ci_senones, 1);
    for (int s = 0, dim = 0; s < senones.n_streams; dim += senones.streams[s++].n_dims) {
        senones.first_dims[s] = dim;
        senones.streams[s] = get_scorer(reader);
    }
    senones.sketches = get_scorer(reader);
    senones.n_senones = senones.width ? (int)n_tied : senones.streams[0].n_senones;
    return senones;
}
