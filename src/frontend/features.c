#include "amtrain/frontend/features.h"

#include <string.h>

void amt_features_free(amt_features *features) {
    free(features->columns.at);
    free(features->raw.at);
    free(features->matrix.at);
}

/* An odd number of cache lines per column spreads the columns over the cache's sets. */
static size_t stride_for(size_t n_frames) {
    return (amt_round_up(n_frames, AMT_LANES) + 2 * (size_t)AMT_LANES) | AMT_LANES;
}

static void make_term(amt_term term, const float *restrict c, ptrdiff_t n, float *restrict to) {
    const ptrdiff_t reach = term.kind == AMT_DELTA ? 2 : AMT_REACH;
    if (term.kind == AMT_STATIC)
        memcpy(to, c + term.offset, (size_t)n * sizeof *to);
    else if (term.kind == AMT_ACCELERATION)
        for (ptrdiff_t t = 0; t < n; t++)
            to[t] = (c[t + 3] - c[t - 1]) - (c[t + 1] - c[t - 3]);
    else
        for (ptrdiff_t t = 0; t < n; t++)
            to[t] = c[t + reach] - c[t - reach];
}

/* Puts each cepstrum in a column of `raw`, from AMT_REACH on, with its ends repeated. */
static void pad(float *raw, size_t stride, const float *cepstra, size_t n_cepstra, size_t n) {
    for (size_t c = 0; c < n_cepstra; c++, raw += stride, cepstra += n) {
        for (size_t t = 0; t < AMT_REACH; t++)
            raw[t] = cepstra[0];
        memcpy(raw + AMT_REACH, cepstra, n * sizeof *raw);
        for (size_t t = AMT_REACH + n; t < stride; t++)
            raw[t] = cepstra[n - 1];
    }
}

static void add_part(amt_features *features, const amt_space *space, const amt_kernel *kernel,
                     const float *cepstra, size_t n_frames) {
    amt_term terms[AMT_MAX_RAW_DIMS];
    const int n_raw = amt_feat_terms(space->feat, space->n_cepstra, terms);
    const size_t stride = stride_for(n_frames), n = amt_round_up(n_frames, AMT_LANES) + AMT_LANES;
    /* No kind of vector has more than three differences of a cepstrum. */
    float *raw =
        AMT_RESIZE(features->raw, (space->transform.n ? 4 : 1) * (size_t)space->n_cepstra * stride);
    float *columns = features->columns.at + features->n_frames;
    features->n_frames += (int)n_frames;
    pad(raw, stride, cepstra, (size_t)space->n_cepstra, n_frames);
    if (!space->transform.n) {
        for (int d = 0; d < space->n_dims; d++) {
            const amt_term term = terms[space->order[d]];
            make_term(term, raw + term.cepstrum * stride + AMT_REACH, (ptrdiff_t)n,
                      columns + d * features->stride);
        }
        return;
    }
    const float *inputs[AMT_MAX_RAW_DIMS];
    float *spare = raw + space->n_cepstra * stride;
    for (int i = 0; i < n_raw; i++) {
        inputs[i] = raw + terms[i].cepstrum * stride + AMT_REACH + terms[i].offset;
        if (terms[i].kind != AMT_STATIC) {
            make_term(terms[i], inputs[i], (ptrdiff_t)n, spare);
            inputs[i] = spare;
            spare += stride;
        }
    }
    kernel->project(features->matrix.at, space->n_dims, n_raw, inputs, n, columns,
                    features->stride);
}

void amt_features_compute(amt_features *features, const amt_space *space, const amt_kernel *kernel,
                          const float *cepstra, const uint32_t *lengths, int n_parts) {
    size_t total = 0;
    for (int part = 0; part < n_parts; part++)
        total += lengths[part];
    features->n_frames = 0;
    features->n_dims = space->n_dims;
    features->stride = stride_for(total);
    AMT_RESIZE(features->columns, (size_t)space->n_dims * features->stride);
    const size_t n_raw = space->transform.n ? (size_t)amt_space_raw_dims(space) : 0;
    AMT_RESIZE(features->matrix, (size_t)space->n_dims * n_raw);
    for (size_t d = 0; n_raw && d < (size_t)space->n_dims; d++)
        memcpy(features->matrix.at + d * n_raw, space->transform.at + space->order[d] * n_raw,
               n_raw * sizeof(float));
    for (int part = 0; part < n_parts; part++) {
        if (lengths[part])
            add_part(features, space, kernel, cepstra, lengths[part]);
        cepstra += (size_t)lengths[part] * (size_t)space->n_cepstra;
    }
}
