/* Which senones each phone uses in each context: the content of an mdef. */
#ifndef AMTRAIN_MODEL_TYING_H
#define AMTRAIN_MODEL_TYING_H

#include "amtrain/base/names.h"
#include "amtrain/corpus/phones.h"

#define AMT_POSITION_LETTERS "besi"

/* Where a phone stands in its word. */
enum { AMT_BEGIN, AMT_END, AMT_SINGLE, AMT_INTERNAL, AMT_N_POSITIONS };

typedef enum { AMT_POSITION, AMT_RIGHT, AMT_LEFT, AMT_BASE } amt_triphone_part;

/* A byte for each part, so triphones sort by base, left, right and position. */
typedef uint32_t amt_triphone;

static inline amt_triphone amt_triphone_of(int base, int left, int right, int position) {
    return (uint32_t)base << 24 | (uint32_t)left << 16 | (uint32_t)right << 8 | (uint32_t)position;
}

static inline int amt_triphone_get(amt_triphone triphone, amt_triphone_part part) {
    return (int)(triphone >> 8 * part & 0xFF);
}

static inline amt_triphone amt_triphone_with(amt_triphone triphone, amt_triphone_part part,
                                             int value) {
    return (triphone & ~(0xFFU << 8 * part)) | (uint32_t)value << 8 * part;
}

/* A unit is a sequence of n_states senones. Unit p is base phone p without context, and its
 * senones, the CI ones, are p * n_states + state. */
typedef struct {
    int n_phones, n_states, n_senones;
    amt_indexes senones;   /* [unit][state] */
    amt_indexes triphones; /* sorted */
    amt_indexes units;     /* of each triphone */
    amt_indexes starts;    /* [base][left], and one more: where those triphones start */
    amt_names sequences;   /* the units, while triphones are being added */
} amt_tying;

/* Starts with the base phones alone. */
void amt_tying_init(amt_tying *tying, int n_phones, int n_states);
void amt_tying_free(amt_tying *tying);

/* Triphones are added in ascending order; amt_tying_finish then makes them findable. */
void amt_tying_add(amt_tying *tying, amt_triphone triphone, const uint32_t *senones);
void amt_tying_finish(amt_tying *tying);

/* A missing triphone falls back to another position in the word, then to its base phone. */
uint32_t amt_tying_find(const amt_tying *tying, amt_triphone triphone);

static inline const uint32_t *amt_tying_senones(const amt_tying *tying, uint32_t unit) {
    return tying->senones.at + (size_t)unit * (size_t)tying->n_states;
}

/* Every one of the sorted `triphones` gets senones of its own, in order after the CI ones. */
void amt_tying_untied(amt_tying *tying, int n_phones, int n_states, const amt_indexes *triphones);

void amt_tying_put(const amt_tying *tying, amt_buffer *buffer);

/* Fails the reader if the parts do not fit together. Free the tying either way. */
void amt_tying_get(amt_tying *tying, amt_reader *reader);

/* For qsort. */
int amt_triphones_compare(const void *a, const void *b);

#endif
