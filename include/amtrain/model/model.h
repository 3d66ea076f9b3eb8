/* An HMM-GMM acoustic model. */
#ifndef AMTRAIN_MODEL_MODEL_H
#define AMTRAIN_MODEL_MODEL_H

#include "amtrain/frontend/space.h"
#include "amtrain/model/forest.h"
#include "amtrain/model/mixtures.h"

/* Gaussians that senones share, as in PTM and semi-continuous models. In each stream, a senone is a
 * mixture of the best AMT_TOP_N densities of its codebook, by weights of its own. */
typedef struct {
    int width;               /* the most densities in a codebook; 0 if nothing is shared */
    amt_indexes codebook_of; /* [senone] */
    amt_floats weights;      /* [senone][stream][width] */
    amt_mixtures codebooks[AMT_MAX_STREAMS];
} amt_tied;

/* So that a product over the streams stays a float. */
#define AMT_LEAST_TIED_WEIGHT 1e-7

/* Zeroed is empty. */
typedef struct {
    amt_phones phones;
    amt_tying tying;
    amt_forest forest; /* empty until the states are tied */
    amt_space space;
    amt_mixtures mixtures; /* empty if `tied` is not */
    amt_tied tied;
    amt_floats transitions; /* [phone][from state][to state, or the exit]; 0 where not allowed */
} amt_model;

void amt_model_free(amt_model *model);

/* The Gaussians of one stream, whichever kind the model is. Like strchr, it drops `const`. */
static inline amt_mixtures *amt_model_stream(const amt_model *model, int stream) {
    return (amt_mixtures *)(model->tied.width ? &model->tied.codebooks[stream] : &model->mixtures);
}

static inline int amt_model_width(const amt_model *model) {
    return model->tied.width ? model->tied.width : amt_mixtures_width(&model->mixtures);
}

static inline float *amt_tied_weights(const amt_model *model, size_t senone, int stream) {
    return model->tied.weights.at +
           (senone * (size_t)model->space.n_streams + (size_t)stream) * (size_t)model->tied.width;
}

static inline int amt_model_type(const amt_model *model) {
    const size_t n = amt_model_stream(model, 0)->occupancies.n;
    return n == (size_t)model->tying.n_senones ? AMT_MODEL_CONTINUOUS
           : n == 1                            ? AMT_MODEL_SEMI
                                               : AMT_MODEL_PTM;
}

/* Gives the senones their codebooks as PocketSphinx does: one for all, for each phone, or for each.
 */
void amt_model_assign_codebooks(amt_model *model, uint32_t n_codebooks);

/* Each senone's CI senone, for the caller to free. */
uint32_t *amt_model_roots(const amt_model *model);

static inline size_t amt_transitions_per_phone(int n_states) {
    return (size_t)n_states * (size_t)(n_states + 1);
}

/* Sets the base phones and their first transitions. The mixtures are left empty, and
 * `space` is moved in. */
void amt_model_init(amt_model *model, const amt_phones *phones, const amt_model_settings *settings,
                    amt_space space);

/* Initialises `states` with each CI senone as one Gaussian, over all the streams. */
void amt_model_collapse(const amt_model *model, amt_mixtures *states);

/* Moves `tying` into the model, which becomes continuous. Each senone starts as one Gaussian, from
 * its CI senone's mixture.
 */
void amt_model_retie(amt_model *model, amt_tying *tying);

/* Fails if the parts do not fit together, or a number is not finite or is out of its range. */
amt_status amt_model_check(const amt_model *model, amt_error *error);

/* Initialises `to`. */
void amt_model_copy(amt_model *to, const amt_model *from);

void amt_model_put(const amt_model *model, amt_buffer *buffer);

/* Fails the reader unless the model is whole and passes amt_model_check. Free it either way. */
void amt_model_get(amt_model *model, amt_reader *reader);

#endif
