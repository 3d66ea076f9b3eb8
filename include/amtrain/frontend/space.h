/* A model's feature space: how cepstra become the vectors that it scores.
 *
 * `feat` makes a raw vector from the cepstra around a frame. A transform, if there is one,
 * multiplies that. Otherwise its dimensions may be dealt to streams: PocketSphinx cannot do both.
 */
#ifndef AMTRAIN_FRONTEND_SPACE_H
#define AMTRAIN_FRONTEND_SPACE_H

#include "amtrain/base/settings.h"

enum {
    AMT_REACH = 4, /* the most frames on either side that a vector depends on */
    AMT_MAX_RAW_DIMS = (2 * AMT_REACH + 1) * AMT_MAX_CEPSTRA,
    AMT_MAX_STREAMS = 4
};

/* One raw dimension: a cepstrum `offset` frames on, or a difference of it. */
typedef struct {
    enum { AMT_STATIC, AMT_DELTA, AMT_LONG_DELTA, AMT_ACCELERATION } kind;
    int cepstrum, offset;
} amt_term;

/* Fills `terms`, unless it is NULL, and returns their number. */
int amt_feat_terms(int feat, int n_cepstra, amt_term *terms);

typedef struct {
    int32_t feat, n_cepstra, n_dims, n_streams;
    int32_t starts[AMT_MAX_STREAMS + 1]; /* of each stream, and the end of the last */
    uint16_t order[AMT_MAX_RAW_DIMS];    /* [dim]: its row of the transform, or its raw dimension */
    amt_floats transform;                /* [row][raw dimension]; empty for none */
} amt_space;

/* The raw vector, as one stream. */
amt_space amt_space_raw(int feat, int n_cepstra);
void amt_space_free(amt_space *space);

static inline int amt_space_raw_dims(const amt_space *space) {
    return amt_feat_terms(space->feat, space->n_cepstra, NULL);
}

/* Gives a space of one stream a transform of `n_rows`, in place of any before. */
void amt_space_set_transform(amt_space *space, const double *matrix, int n_rows);

/* Divides a space of one stream as PocketSphinx's -svspec does: "0-12/13-25/26-38". s2_4x has its
 * own four streams; otherwise an empty text leaves one. */
amt_status amt_space_divide(amt_space *space, const char *svspec, amt_error *error);

/* Appends the -svspec that divides it so, if it needs one. */
void amt_space_put_svspec(const amt_space *space, amt_buffer *text);

/* Appends the -svspec that divides a vector into three. */
void amt_space_put_thirds(int n_dims, amt_buffer *text);

/* A bound on each dimension's magnitude, from one on each cepstrum's. */
void amt_space_bound(const amt_space *space, const float *largest_cepstra, float *bounds);

void amt_space_put(const amt_space *space, amt_buffer *buffer);

/* Fails the reader if the parts do not fit together. Free the space either way. */
void amt_space_get(amt_space *space, amt_reader *reader);

#endif
