/* Small seeded models and features, and double-precision references for them. */
#ifndef AMTRAIN_TEST_MODELS_H
#define AMTRAIN_TEST_MODELS_H

#include "amtrain/corpus/dictionary.h"
#include "amtrain/frontend/features.h"
#include "amtrain/model/scorer.h"

/* Names apart by spaces; SIL is added, and those that start with + are fillers. */
amt_phones make_phones(const char *names);

/* From the files of these names; "" for none. */
void read_dictionary(amt_dictionary *dictionary, const char *words, const char *fillers,
                     const char *phones);

/* Senone s gets 1 + s % max_densities densities. */
void fill_mixtures(amt_mixtures *mixtures, int n_senones, int max_densities, uint64_t *seed);

/* Features of 3 * n_cepstra dimensions. */
void make_features(amt_features *features, int n_cepstra, int n_frames, uint64_t *seed);

/* `bytes` holds what these point into. */
amt_senones make_senones(const amt_model *model, amt_buffer *bytes);
amt_scorer make_scorer(const amt_mixtures *mixtures, amt_buffer *bytes);

/* A density's weight times its likelihood of a frame; and the sum of a senone's. */
double density_likelihood(const amt_mixtures *mixtures, size_t density,
                          const amt_features *features, int frame);
double senone_likelihood(const amt_mixtures *mixtures, size_t senone, const amt_features *features,
                         int frame);

#endif
