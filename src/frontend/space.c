#include "amtrain/frontend/space.h"

#include <ctype.h>
#include <math.h>
#include <stddef.h>
#include <string.h>

/* Each kind of vector as runs of terms. A letter is a kind: Static, Delta, Long delta or
 * Acceleration. A capital takes every cepstrum; a small one all but c0; and after 0, c0 alone. */
static const char *const layouts[] = {
    [AMT_FEAT_AUTO] = "SDA",         [AMT_FEAT_DELTAS] = "SDA",
    [AMT_FEAT_S2_4X] = "sdl0s0d0aa", [AMT_FEAT_S3_1X39] = "sd0s0d0aa",
    [AMT_FEAT_LONG_DELTAS] = "SDLA", [AMT_FEAT_FIRST_DELTAS] = "SD",
    [AMT_FEAT_STATIC] = "S"};

static int add_terms(amt_term *terms, int n, amt_term first, int end) {
    for (; first.cepstrum < end; first.cepstrum++, n++)
        if (terms)
            terms[n] = first;
    return n;
}

int amt_feat_terms(int feat, int n_cepstra, amt_term *terms) {
    static const char kinds[] = "sdla";
    int n = 0;
    if (amt_feat_is_spliced(feat)) {
        const int reach = feat == AMT_FEAT_SPLICE_3 ? 3 : AMT_REACH;
        for (int offset = -reach; offset <= reach; offset++)
            n = add_terms(terms, n, (amt_term){AMT_STATIC, 0, offset}, n_cepstra);
        return n;
    }
    for (const char *run = layouts[feat]; *run; run++) {
        const bool only_c0 = *run == '0';
        run += only_c0;
        const amt_term first = {.kind = (unsigned)(strchr(kinds, tolower(*run)) - kinds),
                                .cepstrum = !only_c0 && islower(*run)};
        n = add_terms(terms, n, first, only_c0 ? 1 : n_cepstra);
    }
    return n;
}

static void make_one_stream(amt_space *space, int n_dims) {
    space->n_dims = space->starts[1] = n_dims;
    space->n_streams = 1;
    for (int d = 0; d < AMT_MAX_RAW_DIMS; d++)
        space->order[d] = (uint16_t)d;
}

amt_space amt_space_raw(int feat, int n_cepstra) {
    amt_space space = {.feat = feat == AMT_FEAT_AUTO ? AMT_FEAT_DELTAS : feat,
                       .n_cepstra = n_cepstra};
    make_one_stream(&space, amt_space_raw_dims(&space));
    return space;
}

void amt_space_free(amt_space *space) {
    free(space->transform.at);
    space->transform = (amt_floats){0};
}

void amt_space_set_transform(amt_space *space, const double *matrix, int n_rows) {
    AMT_RESIZE(space->transform, (size_t)n_rows * (size_t)amt_space_raw_dims(space));
    for (size_t i = 0; i < space->transform.n; i++)
        space->transform.at[i] = (float)matrix[i];
    make_one_stream(space, n_rows);
}

/* Reads ranges, apart by commas within a stream and by slashes between streams. */
static bool parse_svspec(const char *text, int n_available, amt_space *space) {
    bool taken[AMT_MAX_RAW_DIMS] = {false};
    space->n_dims = space->n_streams = 0;
    for (char *end = NULL; isdigit((unsigned char)*text); text = end + 1) {
        const long first = strtol(text, &end, 10);
        const long last =
            *end == '-' && isdigit((unsigned char)end[1]) ? strtol(end + 1, &end, 10) : first;
        if (last < first || last >= n_available || space->n_streams == AMT_MAX_STREAMS)
            return false;
        for (long d = first; d <= last; d++) {
            if (taken[d])
                return false;
            taken[d] = true;
            space->order[space->n_dims++] = (uint16_t)d;
        }
        if (*end != ',')
            space->starts[++space->n_streams] = space->n_dims;
        if (*end != ',' && *end != '/')
            return !*end;
    }
    return false;
}

amt_status amt_space_divide(amt_space *space, const char *svspec, amt_error *error) {
    const int n = space->n_cepstra - 1, n_available = space->n_dims;
    if (space->feat == AMT_FEAT_S2_4X) {
        if (*svspec || space->transform.n)
            return AMT_FAIL(error, "s2_4x has four streams of its own, and takes no transform; "
                                   "unset model.streams, or choose another frontend.feat");
        memcpy(space->starts, (int32_t[]){0, n, 3 * n, 3 * n + 3, 4 * n + 3}, 5 * sizeof(int32_t));
        space->n_streams = 4;
    }
    amt_space divided = *space;
    if (*svspec && !parse_svspec(svspec, n_available, &divided))
        return AMT_FAIL(error,
                        "model.streams (-svspec) cannot be '%.100s'; write up to %d streams as in "
                        "0-12/13-25/26-38, with each dimension under %d and in at most one",
                        svspec, AMT_MAX_STREAMS, n_available);
    if (divided.n_streams > 1 && space->transform.n)
        return AMT_FAIL(error, "PocketSphinx cannot divide transformed features into streams; "
                               "unset model.streams (-svspec)");
    *space = divided;
    return AMT_OK;
}

static int n_undivided(const amt_space *space) {
    const int n_raw = amt_space_raw_dims(space);
    return space->transform.n && n_raw ? (int)space->transform.n / n_raw : n_raw;
}

void amt_space_put_svspec(const amt_space *space, amt_buffer *text) {
    bool is_whole = space->n_streams == 1 && space->n_dims == n_undivided(space);
    for (int d = 0; d < space->n_dims; d++)
        is_whole &= space->order[d] == d;
    for (int s = 0; s < space->n_streams && !is_whole && space->feat != AMT_FEAT_S2_4X; s++) {
        for (int first = space->starts[s], end = first + 1; first < space->starts[s + 1];
             first = end++) {
            while (end < space->starts[s + 1] && space->order[end] == space->order[end - 1] + 1)
                end++;
            amt_put_format(text, "%s%d",
                           !first                      ? ""
                           : first == space->starts[s] ? "/"
                                                       : ",",
                           space->order[first]);
            if (end > first + 1)
                amt_put_format(text, "-%d", space->order[end - 1]);
        }
    }
}

void amt_space_put_thirds(int n_dims, amt_buffer *text) {
    for (int i = 0; i < 3; i++)
        amt_put_format(text, "%s%d-%d", i ? "/" : "", i * n_dims / 3, (i + 1) * n_dims / 3 - 1);
}

void amt_space_bound(const amt_space *space, const float *largest_cepstra, float *bounds) {
    static const float gains[] = {
        [AMT_STATIC] = 1, [AMT_DELTA] = 2, [AMT_LONG_DELTA] = 2, [AMT_ACCELERATION] = 4};
    amt_term terms[AMT_MAX_RAW_DIMS];
    const int n_raw = amt_feat_terms(space->feat, space->n_cepstra, terms);
    for (int d = 0; d < space->n_dims; d++) {
        bounds[d] = 0;
        for (int i = 0; i < n_raw; i++) {
            const float share = space->transform.n
                                    ? space->transform.at[space->order[d] * n_raw + i]
                                    : (float)(i == space->order[d]);
            bounds[d] += fabsf(share) * gains[terms[i].kind] * largest_cepstra[terms[i].cepstrum];
        }
    }
}

void amt_space_put(const amt_space *space, amt_buffer *buffer) {
    amt_put(buffer, space, offsetof(amt_space, starts));
    amt_put(buffer, space->starts + 1, (size_t)space->n_streams * sizeof *space->starts);
    for (int d = 0; d < space->n_dims; d++)
        amt_put_u32(buffer, space->order[d]);
    AMT_PUT_ARRAY(buffer, space->transform);
}

void amt_space_get(amt_space *space, amt_reader *reader) {
    *space = (amt_space){0};
    amt_get(reader, space, offsetof(amt_space, starts));
    bool fits = space->feat > AMT_FEAT_AUTO && space->feat < AMT_N_FEATS && space->n_cepstra > 0 &&
                space->n_cepstra <= AMT_MAX_CEPSTRA && space->n_streams > 0 &&
                space->n_streams <= AMT_MAX_STREAMS && space->n_dims <= AMT_MAX_RAW_DIMS;
    for (int s = 0; fits && s < space->n_streams; s++) {
        space->starts[s + 1] = (int32_t)amt_get_u32(reader);
        fits = space->starts[s + 1] > space->starts[s];
    }
    fits = fits && space->starts[space->n_streams] == space->n_dims;
    for (int d = 0; fits && d < space->n_dims; d++)
        space->order[d] = (uint16_t)amt_get_u32(reader);
    AMT_GET_ARRAY(reader, space->transform);
    fits = fits &&
           (!space->transform.n ||
            space->transform.n == (size_t)n_undivided(space) * (size_t)amt_space_raw_dims(space));
    for (int d = 0; fits && d < space->n_dims; d++)
        fits = space->order[d] < n_undivided(space);
    reader->failed |= !fits;
}
